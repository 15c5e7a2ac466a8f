#!/usr/bin/env bash
# Opens each kind of report in Chromium, wide and narrow. $EPSNET_CHROMIUM may name the browser.
set -euo pipefail
chromium=${EPSNET_CHROMIUM:-chromium}
root=()
[ "$(id -u)" != 0 ] || root=(--no-sandbox)
if ! command -v "$chromium" >/dev/null; then
	install='apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-liberation'
	if [ "$(id -u)" = 0 ]; then sh -c "$install"; else sudo sh -c "$install"; fi >/dev/null
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp .ci/checks/report/frames.html "$scratch"
cd "$scratch"
"$EPSNET" compile 'sin(x)' --box x=0:10 --eps 1e-2 -o curve.json
"$EPSNET" compile 'sin(x)*exp(-y^2)' --box x=-pi:pi,y=-2:2 --eps 1e-3 -o map.json
"$EPSNET" compile 'x*y*a_long_name_that_has_no_place_to_break_on_a_phone; x+y' \
	--box x=0:1,y=0:1,a_long_name_that_has_no_place_to_break_on_a_phone=1:2 --eps 1e-2 -o slices.json
awk 'BEGIN { print "x,y"; for (i = 0; i < 40; i++) print i "," sin(i / 8) }' >table.csv
"$EPSNET" fit table.csv --target y -o fitted.json
for name in curve map slices fitted; do
	"$EPSNET" report $name.json -o $name.html
done

timeout 120 "$chromium" "${root[@]}" --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
	--disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$scratch/profile" \
	--allow-file-access-from-files --dump-dom "file://$scratch/frames.html#curve.html,map.html,slices.html,fitted.html" \
	>dom.html 2>browser.log || { cat browser.log; exit 1; }
sed -n '/<pre/,/<\/pre>/{p;/<\/pre>/q}' dom.html | tee result.txt
grep -q '>all 8 views are right<' result.txt
