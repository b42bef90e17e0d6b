# Fails a change that takes the model off the DLA. Copy it to .github/workflows/, and set the model and the board.
name: DLA
on: [push, pull_request]

env:
  # Where you got tandem from, and the tag or commit to use.
  TANDEM: git+https://github.com/OWNER/tandem@REVISION

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # The wheel is built once for each revision.
      - uses: actions/cache/restore@v4
        id: wheel
        with:
          path: wheels
          key: ${{ env.TANDEM }}-cp312
      - if: steps.wheel.outputs.cache-hit != 'true'
        run: pip wheel --no-deps --wheel-dir wheels "$TANDEM"
      - if: steps.wheel.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: wheels
          key: ${{ env.TANDEM }}-cp312
      - run: pip install wheels/tandem-*.whl
      - run: tandem check model.onnx --board agx-orin --jetpack 6.2 --require dla --html dla-report.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: dla-report
          path: dla-report.html
