#!/usr/bin/env bash
# Uses the page of `score --report` in headless Chromium. It installs selenium, and needs chromium and chromedriver.
# usage: scripts/check_page.sh     INCONG names a prebuilt binary.
source "$(dirname "$0")/common.sh"
find_incong
tools=${CARGO_TARGET_DIR:-$root/target}/browser
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check selenium
"$tools/bin/python" "$root/scripts/check_page.py" "$(realpath "$incong")"
