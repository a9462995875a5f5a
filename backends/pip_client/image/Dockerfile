# A client from PyPI, in an environment of its own, since clients pin Google's libraries apart.
# That environment's python3 is the image's, so a driver can preload the client's modules.
ARG BASE
FROM ${BASE} AS python
COPY site /site
RUN /site/apt-install python3

FROM python AS installed
RUN /site/apt-install python3-venv && python3 -m venv /opt/client
ARG PACKAGES
# Those of which the client uses so little that their dependencies are left out.
ARG PACKAGES_ALONE=""
RUN . /site/env && install="/opt/client/bin/pip install --quiet --no-cache-dir" \
    && $install $PACKAGES \
    && for package in $PACKAGES_ALONE; do $install --no-deps $package || exit; done

FROM python
ARG DEBIAN_PACKAGES=""
RUN if [ -n "$DEBIAN_PACKAGES" ]; then /site/apt-install $DEBIAN_PACKAGES; fi && rm -r /site
COPY --from=installed /opt/client /opt/client
ENV PATH=/opt/client/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
