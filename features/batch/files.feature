@needs-files
Feature: Inputs and outputs

  A backend may copy files, link them or mount their bucket. Each folder here holds a file, another
  two levels down, a hidden one and an empty one. Beside each input and output lies an object whose
  name starts with its own.

  @GB-070 @core @law
  Rule: The script finds each input at its variable, with the object's content
    Source: dsub's manual, "Input and Output File Handling"; Nextflow issue 470

    Scenario: A script reads an input file
      Given a job
      And the job has these files:
        | role  | kind | path                                        |
        | input | file | data/reads.txt or data/run-7/lane_1/reads.a |
      When the job is submitted
      Then the job runs and succeeds

    Scenario: A script reads an input folder
      Given a job
      And the job has these files:
        | role  | kind   | path                              |
        | input | folder | data/genome or data/hg38/index.v2 |
      When the job is submitted
      And the backend chooses to accept the job
      Then the job runs and succeeds

    Scenario: Inputs of one name stay apart
      Given a job
      And the job has these files:
        | role  | kind | path                 |
        | input | file | data/left/reads.txt  |
        | input | file | data/right/reads.txt |
        | input | file | other/left/reads.txt |
      When the job is submitted
      And the backend chooses to accept the job
      Then the job runs and succeeds

  @GB-071 @core @law
  Rule: When a job is reported as succeeded, each output is in its bucket
    Source: dsub's manual, "Input and Output File Handling"; Cromwell issue 4140

    Scenario: Output files are delivered
      Given a job
      And the job has these files:
        | role   | kind | path                         |
        | output | file | data/calls.txt               |
        | output | file | results/run-7/lane_1/summary |
      When the job is submitted
      Then the job runs and succeeds

    Scenario: An output folder is delivered
      Given a job
      And the job has these files:
        | role   | kind   | path                                     |
        | output | folder | results/report or results/run-7/plots.v2 |
      When the job is submitted
      And the backend chooses to accept the job
      Then the job runs and succeeds

  @GB-072 @core @law
  Rule: A job changes none of its user's objects but its outputs
    Source: dsub's manual, "Input and Output File Handling", where inputs and outputs are copied

    Scenario: An input outlives a job that writes beside it
      Given a job
      And the job has these files:
        | role   | kind | path                 |
        | input  | file | data/run/reads.fastq |
        | output | file | data/run/reads       |
      When the job is submitted
      Then the job runs and succeeds

  @GB-073 @core
  Rule: A job whose input does not exist does not succeed
    Source: Cromwell issues 4140 and 4809

    The script fails if it cannot read the input, so a backend need not look for it first.

    Scenario: A missing input fails the job
      Given a plain job runs and succeeds
      And a job
      And the job has these files:
        | role  | kind    | path           |
        | input | missing | data/reads.txt |
        | input | file    | data/index.txt |
      When the job is submitted
      Then the job becomes rejected or failed

  @GB-074 @core
  Rule: A job whose script does not write an output fails
    Source: Cromwell issue 4140

    Scenario: A missing output fails the job
      Given a job
      And the job has these files:
        | role   | kind    | path                |
        | output | missing | results/calls.txt   |
        | output | file    | results/summary.txt |
      When the job is submitted
      Then the job runs and fails

  @GB-075 @core
  Rule: A job whose script fails is reported as failed, although it wrote its outputs
    Source: dsub's manual, "Input and Output File Handling", which copies outputs after success;
    Cromwell pull request 5288, which copies some after a failure too

    The backend may deliver the outputs or not.

    Scenario: Outputs do not hide a failure
      Given a job with:
        | exit_status | 1..125 |
      And the job has these files:
        | role   | kind | path              |
        | input  | file | data/reads.txt    |
        | output | file | results/calls.txt |
      When the job is submitted
      Then the job runs and fails

  @GB-076 @core
  Rule: A name with spaces or accents is copied as it is, or refused
    Source: Cromwell issues 1754 and 7121

    Scenario: A file keeps a name with spaces
      Given a job
      And the job has these files:
        | role   | kind | path                                      |
        | input  | file | data/my reads.txt or data/run 7/my  reads |
        | output | file | out/my calls.txt or out/run 7/a b c       |
      When the job is submitted
      And the backend chooses to accept the job
      Then the job runs and succeeds

    Scenario: A file keeps a name with accents
      Given a job
      And the job has these files:
        | role   | kind | path                              |
        | input  | file | data/génome.txt or data/été/Größe |
        | output | file | out/résumé.txt or out/año/выход   |
      When the job is submitted
      And the backend chooses to accept the job
      Then the job runs and succeeds

    Scenario: A folder keeps names with spaces and accents
      Given a job
      And the job has these files:
        | role   | kind   | path                                  |
        | input  | folder | data/génome humain or data/été 7/a é  |
        | output | folder | out/mon résumé or out/año 7/мой выход |
      When the job is submitted
      And the backend chooses to accept the job
      Then the job runs and succeeds

  @GB-077 @core @advisory
  Rule: A name with characters that mean something to a shell or in a URL is copied as it is, or refused
    Source: Cromwell issue 1306. Advisory, because a backend may leave such quoting to its user.

    Scenario: A file keeps a name with punctuation
      Given a job
      And the job has these files:
        | role   | kind | path                                      |
        | input  | file | data/reads(1)$a.txt or data/it's$a&b.txt  |
        | output | file | out/a+b%20c.txt or out/k=v;100%25(2).txt  |
      When the job is submitted
      And the backend chooses to accept the job
      Then the job runs and succeeds
