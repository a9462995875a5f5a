"""Runs nothing, and always gives the answer that its argument names."""

import json
import os
import sys

answer = sys.argv[1]
if "MOUNTPROOF_WINVOLUME_PORT" in os.environ:
    # Without a greeting, that suite would give `error` before it believed a word.
    from mountproof.backends.reference_winvolume.windows import Windows

    Windows()
for line in sys.stdin:
    request = json.loads(line)
    result = {"ready": True, "text": "", "slots": [], "uids": {"alice": 1001, "bob": 1002}}
    result["gb"] = "decimal"
    if request["method"] == "submit":
        result = {"rejected": "no"} if answer == "rejected" else {"job": str(request["id"])}
        shape = request["params"]
    elif request["method"] == "parts":
        count = shape.get("tasks") or 1 + len(shape["components"])
        result = {"jobs": [f"{request['id']}.{number}" for number in range(count)]}
    elif request["method"] == "status":
        result = {"state": answer}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
