Feature: Sizes and pools

  @DW-016 @core
  Rule: GB is decimal; G and GiB are binary; a bare number is bytes
    Source: Slurm's Burst Buffer Guide, "Job Submission Commands"; commits 7e161809a5 (ticket 3922) and b8cd7acbbe

    Scenario Outline: A buffer has the size that its unit means
      When a job is submitted with:
        """
        #DW jobdw capacity=<capacity> pool=wlm_pool access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer took <size> of "wlm_pool"

      Examples:
        | capacity   | size  |
        | 50GB       | 47GiB |
        | 50GiB      | 50GiB |
        | 51200M     | 50GiB |
        | 2147483648 | 2GiB  |

    Scenario Outline: A buffer of a drawn size has what its unit means
      Given three large pools of drawn granularities, with the default in the middle
      Then a buffer of a drawn size in each of the units "<units>" is allocated

      Examples:
        | units             |
        | bytes, K, KiB, KB |
        | M, MiB, MB        |
        | G, GiB, GB        |
        | T, TiB, TB        |
        | P, PiB, PB        |

    @needs-reservations
    Scenario Outline: A reservation of a drawn size has what its unit means
      Given three large pools of drawn granularities, with the default in the middle
      Then a reservation of a drawn size in each of the units "<units>" is allocated

      Examples:
        | units                              |
        | bytes, K, KiB, KB, M, MiB, MB      |
        | G, GiB, GB, T, TiB, TB, P, PiB, PB |

    Scenario: A unit in lower case is not taken for bytes
      Given a plain job runs and succeeds
      When a job is submitted with:
        """
        #DW jobdw capacity=10gib access_mode=striped type=scratch
        """
      Then the job was rejected, or succeeds with 10GiB of "wlm_pool"

  @DW-017 @core
  Rule: A request is rounded up to the pool's granularity
    Source: Slurm ticket 2624; commit 586d9268da

    @needs-reservations
    Scenario: The ticket's 200GB takes one whole granule
      Given a pool "wlm_pool" with:
        | size        | 10TiB        |
        | granularity | 228606345216 |
      When a job is submitted with:
        """
        #BB create_persistent name=alpha capacity=200GB access=striped type=scratch
        """
      Then the job runs and succeeds
      And the reservation "alpha" has:
        | size | 228606345216 |
        | pool | wlm_pool     |

    Scenario: A little more than one granule takes two
      When a job is submitted with:
        """
        #DW jobdw capacity=1025MiB access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer took 2GiB of "wlm_pool"

  @DW-018 @core
  Rule: Space comes from the pool that a directive names, in that pool's granules
    Source: Slurm's Burst Buffer Guide, "Job Submission Commands"; commit 5780fd85ea

    Scenario: A buffer comes from a finer pool
      Given a pool "test_pool" with:
        | granularity | 16MiB |
      When a job is submitted with:
        """
        #DW jobdw capacity=20MiB pool=test_pool access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer took 32MiB of "test_pool"

    @needs-reservations
    Scenario: A buffer and a reservation come from a finer pool
      Given a pool "test_pool" with:
        | granularity | 16MiB |
      When a job is submitted with:
        """
        #BB create_persistent name=alpha capacity=40MiB pool=test_pool access=striped type=scratch
        #DW jobdw capacity=20MiB pool=test_pool access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer took 32MiB of "test_pool"
      And the reservation "alpha" has:
        | size | 48MiB     |
        | pool | test_pool |

  @DW-019 @core @needs-default_pool
  Rule: Without a named pool, space comes from the configured default
    Source: burst_buffer.conf(5), DefaultPool; Slurm commit b9d0510053 (ticket 3453)

    Scenario: The default is not the first pool listed
      Given a pool "test_pool" with:
        | granularity | 16MiB |
      And the backend is configured with:
        | default_pool | test_pool |
      When a job is submitted with:
        """
        #DW jobdw capacity=20MiB access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer took 32MiB of "test_pool"

    Scenario: The pool that is listed before the default can still be named
      Given a pool "test_pool" with:
        | granularity | 16MiB |
      And the backend is configured with:
        | default_pool | test_pool |
      When a job is submitted with:
        """
        #DW jobdw capacity=20MiB pool=wlm_pool access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer took 1GiB of "wlm_pool"

  @DW-020 @core @needs-swap
  Rule: Swap space is added to the job's buffer, in the same pool
    Source: Slurm commits 586d9268da and 4212426cdf (ticket 5528)

    Scenario: A one-node job gets its buffer and a granule of swap
      Given a pool "test_pool" with:
        | granularity | 2GiB |
      When a job is submitted with:
        """
        #DW jobdw capacity=4GiB pool=test_pool access_mode=striped type=scratch
        #DW swap 2GiB
        """
      Then the job runs and succeeds
      And the job's buffer took 6GiB of "test_pool"

    Scenario: Swap may come before the buffer
      When a job is submitted with:
        """
        #DW swap 1GiB
        #DW jobdw capacity=4GiB access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer took 5GiB of "wlm_pool"

  @DW-021 @core
  Rule: DataWarp may give a job more than it asked for
    Source: Slurm commit 5d67e07549

    Scenario: An enlarged buffer is used and freed
      Given a pool "wlm_pool" with:
        | equalize_fragments | 4 |
      When a job is submitted with:
        """
        #DW jobdw capacity=5GiB access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer took 8GiB of "wlm_pool"
      And nothing remains allocated

  @DW-022 @core @advisory
  Rule: A size is honoured or rejected, never misread
    Source: a guess; Slurm's Burst Buffer Guide lists the units and says nothing of other forms

    Scenario: A fraction is not dropped
      Given a plain job runs and succeeds
      When a job is submitted with:
        """
        #DW jobdw capacity=1.5GiB access_mode=striped type=scratch
        """
      Then the job was rejected, or succeeds with 2GiB of "wlm_pool"

    @needs-swap
    Scenario: The unit of swap is not dropped
      Given a plain job runs and succeeds
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW swap 10GiB
        """
      Then the job was rejected, or succeeds with 11GiB of "wlm_pool"

    @needs-reservations @needs-rejection
    Scenario: An unknown unit is rejected
      Given a plain job runs and succeeds
      When a job is submitted with:
        """
        #BB create_persistent name=alpha capacity=10XB access=striped type=scratch
        """
      Then the job is rejected
