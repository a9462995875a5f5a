# Debian's own Slurm. The basic plugins include burst_buffer/datawarp.
# nss_wrapper gives a standby controller a host name of its own.
ARG BASE
FROM ${BASE}
COPY site /site
RUN /site/apt-install python3 munge slurmctld slurmd slurm-client slurm-wlm-basic-plugins libnss-wrapper
RUN rm -r /site
