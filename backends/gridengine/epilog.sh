#!/bin/sh
# Saves a job's results and frees its buffer. Grid Engine also runs it after a failed prolog.
cli=$1
[ -n "$BUFFER_CAPACITY" ] || exit 0

call() { "$cli" --token "$JOB_ID" --job "$JOB_SCRIPT" --function "$@"; }

if [ -e "$SGE_JOB_SPOOL_DIR/mounted" ]; then
    call post_run && call data_out
fi
until said=$(call teardown 2>&1); do
    case $said in *"No matching session"*) break ;; esac
    sleep 1
done
