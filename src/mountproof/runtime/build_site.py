"""What an image build needs to know of this site: its mirrors, proxies and certificates.

Each build context gets it as the folder `site`. It is no part of an image's identity.
"""

import os
import shlex
import shutil
import ssl
from pathlib import Path

from mountproof.base.errors import HarnessError
from mountproof.base.package import folder
from mountproof.runtime import debian

PACKAGE_VARIABLES = (
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "PIP_TRUSTED_HOST",
    "CONDA_CHANNEL_ALIAS",
)
CERTIFICATE_VARIABLES = ("PIP_CERT", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
PROXY_VARIABLES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


def write_site(site: Path, release: str) -> None:
    site.mkdir()
    shutil.copy(folder("fakes") / "image/apt-install", site)
    (site / "apt-install").chmod(0o755)
    variables = {name: os.environ[name] for name in PACKAGE_VARIABLES if name in os.environ}
    apt_settings = debian.network_settings()
    if bundle := _certificate_bundle():
        shutil.copyfile(bundle, site / "ca.crt")
        variables |= dict.fromkeys(CERTIFICATE_VARIABLES, "/site/ca.crt")
        apt_settings.append('Acquire::https::CaInfo "/site/ca.crt";')
    if mirror := debian.mirror():
        (site / "sources.list").write_text(f"deb {mirror} {release} main\n")
        apt_settings += ['Dir::Etc::sourcelist "/site/sources.list";', 'Dir::Etc::sourceparts "-";']
    # Debian has no micromamba, so a recipe that wants conda-forge's packages borrows the host's.
    if "/site/micromamba" in (site.parent / "Dockerfile").read_text("utf-8"):
        micromamba = shutil.which("micromamba")
        if micromamba is None:
            raise HarnessError("this image's build needs micromamba on the PATH")
        shutil.copy(micromamba, site / "micromamba")
    (site / "apt.conf").write_text("\n".join(apt_settings) + "\n")
    exports = [f"export {name}={shlex.quote(value)}\n" for name, value in variables.items()]
    (site / "env").write_text("".join(exports))


def proxy_arguments() -> dict[str, str]:
    """Docker keeps these build arguments out of an image's history."""
    return {name: os.environ[name] for name in PROXY_VARIABLES if name in os.environ}


def _certificate_bundle() -> str | None:
    named = [os.environ.get(name) for name in CERTIFICATE_VARIABLES]
    candidates = [*named, ssl.get_default_verify_paths().cafile]
    return next((path for path in candidates if path and Path(path).is_file()), None)
