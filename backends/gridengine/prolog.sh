#!/bin/sh
# Prepares a job's buffer. Grid Engine runs it as root, with the job's variables and output files.
cli=$1 owner=$2 spool=$SGE_JOB_SPOOL_DIR
[ -n "$BUFFER_CAPACITY" ] || exit 0

# Status 100 puts the job into the error state. Any other failure would put the queue into it.
call() { "$cli" --token "$JOB_ID" --job "$JOB_SCRIPT" --function "$@" || exit 100; }

echo "$HOSTNAME" > "$spool/nodes"
call setup --caller SGE --user "$(id -u "$owner")" --capacity "$BUFFER_CAPACITY"
call data_in
call paths --pathfile "$spool/paths"
call pre_run --nodehostnamefile "$spool/nodes"
cat "$spool/paths" >> "$spool/environment"
: > "$spool/mounted"
