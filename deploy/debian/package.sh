#!/usr/bin/env bash
# Turns the folder of a Linux release into a .deb. ../release.sh calls it.
#
#	package.sh VERSION ARCH RELEASE DIST
set -euo pipefail
version=$1 arch=$2 release=$3 dist=$4
cd "$(dirname "$0")"
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
doc=usr/share/doc/akin
debian_version=${version/-/\~} # so that 1.2.0-rc1 sorts before 1.2.0

put() { install -D -m "${3:-644}" "$1" "$root/$2"; }
put_gzipped() { gzip -9n | put /dev/stdin "$1.gz"; }

put "$release/akin" usr/bin/akin 755
put "$release/akin.toml" etc/akin/akin.toml
put "$release/akin.service" lib/systemd/system/akin.service
put "$release/alerts.yml" $doc/examples/alerts.yml
cp -r "$release"/{README.md,CHANGELOG.md,NOTICES,docs} "$root/$doc"
put copyright $doc/copyright
put lintian-overrides usr/share/lintian/overrides/akin
put_gzipped usr/share/man/man1/akin.1 <akin.1
put_gzipped $doc/changelog <<EOF
akin ($debian_version) stable; urgency=medium

  * Release $version.

 -- $(sed -n 's/^Maintainer: //p' control)  $(date -R -d "@$SOURCE_DATE_EPOCH")
EOF

size=$(du -sk --apparent-size "$root" | cut -f1)
(cd "$root" && find lib usr -type f | sort | xargs -d '\n' md5sum) | put /dev/stdin DEBIAN/md5sums
sed "s/@VERSION@/$debian_version/; s/@ARCH@/$arch/; s/@SIZE@/$size/" control | put /dev/stdin DEBIAN/control
put conffiles DEBIAN/conffiles
for script in postinst prerm postrm; do put $script DEBIAN/$script 755; done
dpkg-deb --root-owner-group -Zxz -z3 --build "$root" "$dist/akin_${version}_$arch.deb" >&2
