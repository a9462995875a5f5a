# Explores for half an hour each night, with four new seeds.
# Set the repository variable MOUNTPROOF_SOURCE to where pip gets mountproof: a pinned git URL.
name: mountproof explore
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  explore:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        share: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install "${SOURCE:?set the repository variable MOUNTPROOF_SOURCE}"
        env:
          SOURCE: ${{ vars.MOUNTPROOF_SOURCE }}
      - run: mountproof explore --backend backend.toml --minutes 30 --seed "$SEED"
        env:
          SEED: ${{ github.run_number }}${{ matrix.share }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: explored-${{ matrix.share }}
          path: reports
