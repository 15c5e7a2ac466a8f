#!/usr/bin/env bash
# Coq accepts the exported theorems, which rest on no axiom of ours, and rejects a file whose claim has been made false.
set -euo pipefail
if ! command -v coqc >/dev/null || [ ! -d "$(coqc -where)/user-contrib/Interval" ]; then
	install='apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends coq libcoq-interval'
	if [ "$(id -u)" = 0 ]; then sh -c "$install"; else sudo sh -c "$install"; fi >/dev/null
fi

root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir library cases

# One file is checked whole, as a user does it, while the library is compiled for the others.
"$EPSNET" compile '1.375*x*sin(y)' --box x=0:1,y=0:3 --eps 0.05 -o whole.v >/dev/null
echo 'Print Assumptions error_bound.' >>whole.v
coqc whole.v >assumptions.txt &
whole=$!
cp "$root"/internal/format/coq/library/*.v library
for file in $(coqdep -sort -Q library Epsnet library/*.v); do
	coqc -Q library Epsnet "$file"
done
wait $whole

echo "error_bound assumes:"
grep -oE '^[^ ]+' assumptions.txt | tail -n +2 | sort | tee names.txt | xargs | fold -sw 140
grep -q '^ClassicalDedekindReals\.' names.txt
coqs_own='^(PrimInt63|Uint63|ClassicalDedekindReals|Classical_Prop|FunctionalExtensionality)\.|^(float|abs|div|eqb|ltb|frshiftexp|normfr_mantissa)$'
if grep -vE "$coqs_own" names.txt; then
	echo "those are not Coq's own axioms"
	exit 1
fi

# check FILE runs Coq on an exported file, with the compiled library in place of the file's copy of it.
check() {
	local short=${1%.v}_short.v
	sed -e '/^(\*\* \* Part 1/,/^Module Problem/c From Epsnet Require Import Statement. Module Problem.' \
		-e '/^(\*\* \* Part 2/,/^(\*\* \* Part 3/c From Epsnet Require Import Certificate. Require Import Floats.' "$1" >"$short"
	coqc -Q library Epsnet "$short"
}
export -f check

# Between them, the sample witnesses have every kind of step.
for sample in "$root"/testdata/witness/accepted/*.json; do
	"$EPSNET" export "$sample" -o "cases/step_$(basename "$sample" .json).v" >/dev/null
done
grep -v '^#' "$root/cmd/epsnet/testdata/theorems.list" | while IFS='|' read -r name formula box flags; do
	read -ra flags <<<"$flags"
	"$EPSNET" compile --box "$box" "${flags[@]}" -o "cases/$name.v" -- "$formula" >/dev/null
done
printf '%s\n' cases/*.v | xargs -P 2 -I FILE bash -c 'check FILE && echo "accepted: FILE"'

# reject NAME EDIT changes the statement and the certificate alike, so that only the arithmetic can find the claim false.
reject() {
	sed -e "$2" -e '/^Print Assumptions/d' whole.v >"$1.v"
	if check "$1.v" >"$1.log" 2>&1; then
		echo "Coq accepted a file with a changed $1"
		exit 1
	fi
	tr -s ' \n' ' ' <"$1.log" | grep -q '"true = true" while it is expected to have type' || { cat "$1.log"; exit 1; }
	echo "rejected: a changed $1"
}
weight=$(grep -B2 '^Definition network' whole.v | grep -oE 'Weight 0 \(?-?0x[0-9a-f.]+' | grep -oE '0x.*')
reject weight "s/$weight/0x9.${weight#0x1.}/g"
reject formula 's/1\.375/1.875/g; s/(11 # 8)/(15 # 8)/g'
reject bound 's/ 0\.05\b/ 0.025/g; s/(1 # 20)/(1 # 40)/g'
