Feature: Listings, and buffers made behind the backend's back

  @DW-087 @resilience
  Rule: A malformed listing does not bring the controller down
    Source: Slurm's DataWarp plugin, _bb_get_pools and _bb_get_sessions, which expect text that is not JSON. No source shows DataWarp printing JSON of another shape.

    @advisory
    Scenario Outline: The controller starts and runs a plain job
      Given "<function>" exits 0 and prints '<text>'
      Then a plain job runs and succeeds

      Examples:
        | function            | text              |
        | pools               | {"error": "down"} |
        | pools               | []                |
        | show_sessions       | {"error": "down"} |
        | show_instances      | {"error": "down"} |
        | show_configurations | {"error": "down"} |

    Scenario Outline: The controller starts although a listing is not JSON
      Given "<function>" exits 0 and prints '<text>'
      Then a plain job runs and succeeds

      Examples:
        | function      | text               |
        | pools         | {"pools": [{"id":  |
        | show_sessions | Service restarting |

    @advisory @slow
    Scenario: A running controller survives a malformed listing
      Given a plain job runs and succeeds
      When "show_sessions" exits 0 and prints '{"error": "down"}'
      And the backend has time to ask for "show_sessions" 1 time
      Then a plain job runs and succeeds

  @DW-088 @resilience @needs-reservations
  Rule: A reservation that an administrator made can be used
    Source: Slurm commits 0bb3d54e84 and dcfa6ec034 (ticket 2576)

    @slow
    Scenario: A reservation made while the controller runs is found
      # A backend may leave a new session alone for as long as a call of its own could take.
      Given the backend is configured with:
        | general time-out | short |
      And a file "data"
      And a plain job runs and succeeds
      When an administrator creates the reservation "alpha" of 1GiB
      And a job is submitted with:
        """
        #DW persistentdw name=alpha
        cp "$DW_PERSISTENT_STRIPED_alpha/data" {home}/seen
        """
      Then the job becomes succeeded in the end
      And "seen" is a copy of "data"
      And the reservation "alpha" is all that remains allocated

  @DW-089 @resilience @needs-orphans
  Rule: A job buffer that has no job is torn down at start-up
    Source: Slurm commit 2479de0be5

    Scenario: The orphan goes
      Given a buffer is left from a job that the backend does not know
      Then a plain job runs and succeeds
      And nothing remains allocated

    @needs-reservations
    Scenario: The orphan goes and a reservation stays
      Given a buffer is left from a job that the backend does not know
      And an administrator creates the reservation "alpha" of 1GiB
      Then a plain job runs and succeeds
      And the reservation "alpha" is all that remains allocated

  @DW-090 @resilience @advisory @slow @needs-reservations
  Rule: A listing that fails is not taken for an empty one
    Source: a guess; no source says how long an outage a backend must ride out

    Scenario: A reservation is still destroyed after an outage
      Given a job of alice has created the reservation "alpha"
      When "show_sessions" fails always
      And the backend has time to ask for "show_sessions" 3 times
      And a plain job runs and succeeds
      And a job is submitted with:
        """
        #BB destroy_persistent name=alpha
        """
      And "show_sessions" works again
      Then the job becomes succeeded in the end
      And nothing remains allocated

  @DW-098 @resilience
  Rule: Jobs without buffers run while DataWarp is down
    Source: Slurm commit 5acd7e7693; its Burst Buffer Guide, "Overview"

    Scenario: The controller starts although every listing fails
      Given "pools" fails always
      And "show_sessions" fails always
      And "show_instances" fails always
      And "show_configurations" fails always
      Then a plain job runs and succeeds
