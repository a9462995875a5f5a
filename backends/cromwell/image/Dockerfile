# Cromwell from conda-forge. Debian packages neither it nor micromamba, so the host lends the latter.
ARG BASE
FROM ${BASE} AS installed
COPY site /site
RUN test -x /site/micromamba \
    || { echo "Cromwell's image needs micromamba on the PATH; or set options.prefix"; exit 1; }
RUN /site/apt-install zip unzip
RUN . /site/env && MAMBA_SSL_VERIFY="${SSL_CERT_FILE:-true}" /site/micromamba create --quiet --yes \
    --prefix /opt/cromwell --override-channels --channel conda-forge cromwell=89
COPY prepare.sh /
RUN sh /prepare.sh /opt/cromwell

FROM ${BASE}
COPY --from=installed /opt/cromwell /opt/cromwell
ENV PATH=/opt/cromwell/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8
