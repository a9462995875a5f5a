"""Has Pulsar read SCHEDULED and SUCCEEDED rightly, to show what that defect hides."""

from google.cloud.batch_v1 import JobStatus
from pulsar.client import gcp

MENDED = {JobStatus.State.SCHEDULED: "preprocessing", JobStatus.State.SUCCEEDED: "complete"}
status_of, is_complete = gcp.gcp_state_to_pulsar_status, gcp.gcp_state_is_complete

gcp.gcp_state_to_pulsar_status = lambda state: MENDED.get(state) or status_of(state)
gcp.gcp_state_is_complete = lambda state: state != JobStatus.State.SCHEDULED and is_complete(state)
