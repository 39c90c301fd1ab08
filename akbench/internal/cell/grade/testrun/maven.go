package testrun

// gatherSurefire runs the command that follows the report's path, and joins the reports of every module there.
// Maven has no option to write them elsewhere. Those that were there before are not this run's.
const gatherSurefire = `reports() { find . -path '*/surefire-reports/TEST-*.xml' -type f "$@"; }
reports -exec rm -f {} + || exit; "$@"; status=$?; reports -exec cat {} + >"$0"; exit $status`
