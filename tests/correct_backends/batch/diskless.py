"""A correct client that offers no storage, and throws the script's output away."""

from mountproof.backends.reference_batch.driver import ReferenceDriver
from mountproof.driver import serve


class DisklessDriver(ReferenceDriver):
    def submit(self, **request):
        if request["storage"]:
            return {"rejected": "this client has no storage"}
        first_line, _, rest = request["script"].partition("\n")
        script = f"{first_line}\nexec > /dev/null 2>&1\n{rest}"
        return super().submit(**{**request, "script": script})


serve(DisklessDriver())
