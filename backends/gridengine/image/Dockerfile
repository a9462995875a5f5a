# Debian's own Grid Engine. Each scenario makes a cell of its own, so the packages configure none.
ARG BASE
FROM ${BASE}
COPY site /site
RUN /site/apt-install python3 gridengine-master gridengine-exec gridengine-client
RUN rm -r /site
