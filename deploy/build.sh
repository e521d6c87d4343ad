#!/usr/bin/env bash
# Builds the binary for $GOOS and $GOARCH into a folder, with the licence and notices that must go with it.
#
#	deploy/build.sh VERSION FOLDER
set -euo pipefail
usage="usage: $0 VERSION FOLDER"
version=${1:?$usage}
mkdir -p "${2:?$usage}"
out=$(realpath "$2")
cd "$(dirname "$0")/.."
export CGO_ENABLED=0 LC_ALL=C

section() {
	printf '\n======== %s\n\n' "$1"
	cat "$2"
}

licences_in() {
	find "$1" -maxdepth 2 -type f -printf '%P\n' | grep -iE '^[^/]*(licen[cs]e|copying|notice|patents)' | grep -v '\.go$' || true
}

# A licence may lie in any folder from a linked package's up to its module's.
module_licences() {
	local module root dir
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}|{{.Dir}}|{{$.Dir}}{{end}}{{end}}' . |
		while IFS='|' read -r module root dir; do
			if [ -z "$(licences_in "$root")" ]; then
				echo "$module has no licence file" >&2
				exit 1
			fi
			while [[ $dir == "$root"* ]]; do
				licences_in "$dir" | while read -r file; do echo "$module${dir#"$root"}/$file|$dir/$file"; done
				dir=${dir%/*}
			done
		done | sort -u
}

# Some works state their terms only at the head of a source file, as the DICOM dictionary does.
source_licences() {
	local name file heading
	go list -deps -f '{{if and .Module (not .Module.Main)}}{{range .GoFiles}}{{$.ImportPath}}/{{.}}|{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}' . |
		sort | while IFS='|' read -r name file; do
			heading=$(sed -n '/^package /q; p' "$file")
			if [[ $heading =~ Permission\ is\ hereby\ granted|Redistribution\ and\ use|MIT\ licensed|Portions\ copyright ]]; then
				section "$name" - <<<"$heading"
			fi
		done
}

notices() {
	local name file
	echo "Akin is under the Apache License 2.0. Its binary also contains the following works."
	section "Terminologies, standards and the encoder" deploy/credits.txt
	section "AnnoCerv" features/cervigram/propose/PARAMETERS.md
	section "Go's runtime and standard library" "$(go env GOROOT)/LICENSE"
	module_licences | while IFS='|' read -r name file; do section "$name" "$file"; done
	source_licences
}

go build -trimpath -ldflags "-s -w -X example.com/akin/sidecar/internal/version.release=$version" -o "$out/akin$(go env GOEXE)" .
cp LICENSE "$out"
notices >"$out/NOTICES"
