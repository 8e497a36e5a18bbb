# A GitHub workflow that fails a pull request whose answers are worse than its base's.
# Copy it to .github/workflows/, and change the three settings under `env`.
name: Answer quality
on: pull_request
permissions:
  contents: read

env:
  # Where pip finds nuggetjudge, such as git+https://HOST/PATH.git@COMMIT.
  NUGGETJUDGE_SOURCE: ${{ vars.NUGGETJUDGE_SOURCE }}
  # Your command. It runs in a checkout, and prints the answers as JSON Lines.
  ANSWER: python eval/answer.py
  # Both runs are scored against the base's references, so a pull request cannot ease its own test.
  REFERENCES: --nuggets base/eval/nuggets.csv --passages base/eval/passages.jsonl

jobs:
  gate:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash # With pipefail, so that tee does not hide the gate's exit status.
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - uses: actions/checkout@v4
        with:
          path: head
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Keep the verdicts and the judge's weights
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/nuggetjudge
            ~/.cache/huggingface
          key: nuggetjudge-${{ github.sha }}
          restore-keys: nuggetjudge-
      - name: Install
        run: pip install "$NUGGETJUDGE_SOURCE"
      - name: Answer and score
        run: |
          for side in base head; do
            (cd $side && $ANSWER) > $side.jsonl
            nuggetjudge score $side.jsonl $REFERENCES --out scores/$side
          done
      - name: Gate
        run: |
          nuggetjudge compare scores/base scores/head --gate --measure all --markdown |
            tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: reports
          path: scores
