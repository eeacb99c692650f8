#!/usr/bin/env bash
# Prints the notice of one library: the comment that opens each of its headers, and then the licence
# files of the packages that installed those headers.
#
#     notice.sh [--licence FILE | --need-licence] HEADER...
#
# Most headers hold all that their licence asks a binary to carry, so they serve alone where no
# package manager knows them. --need-licence is for the rest, and fails if it finds no licence.
set -euo pipefail
shopt -s nullglob inherit_errexit

# Each of these prints the licence files of the package under ROOT that has ROOT/FILE, if one does.

from_fetched() { # ROOT FILE; see harness/libraries.sh
    local list
    for list in "$1"/packages/*/headers; do
        ! grep -qxF "$2" "$list" || echo "${list%/*}/copyright"
    done
}

from_pip() { # ROOT FILE
    local record
    for record in "$1"/{,dist-info/}*.dist-info/RECORD; do
        ! grep -qF "$2," "$record" || find "${record%/*}" -type f -ipath '*.dist-info/licen[cs]e*'
    done
}

from_conda() { # ROOT FILE
    local record folder
    for record in "$1"/conda-meta/*.json; do
        grep -qF "\"$2\"" "$record" || continue
        folder=$(sed -nE 's/.*"extracted_package_dir": *"([^"]*)".*/\1/p' "$record")/info/licenses
        [[ ! -d $folder ]] || find "$folder" -type f
    done
}

from_nvidia_installer() { # ROOT
    [[ ! -e $1/bin/nvcc ]] || echo "$1/EULA.txt"
}

from_dpkg() { # PATH
    local owner
    owner=$(dpkg-query --search "$1" 2> /dev/null) || return 0
    echo "/usr/share/doc/${owner%%[:,]*}/copyright"
}

licences_of() { # HEADER
    local path root manager
    path=$(realpath "$1")
    from_dpkg "$path"
    root=$path
    while root=${root%/*} && [[ -n $root ]]; do
        for manager in fetched pip conda nvidia_installer; do
            "from_$manager" "$root" "${path#"$root"/}"
        done
    done
}

licences=()
needed=false
case $1 in
--licence)
    [[ -s $2 ]] || exit 1
    licences=("$2")
    shift 2
    ;;
--need-licence) needed=true && shift ;;
esac

for header in "$@"; do
    comment=$(sed '/^[[:space:]]*#/Q' "$header")
    # libcu++ before CUDA 12.2 names only its licence.
    if [[ ${comment,,} != *copyright* && $comment != *SPDX-License-Identifier* ]]; then
        echo "gpuconform: $header does not open with its copyright notice, which must go along" \
            "with the library. Install the library's package again." >&2
        exit 1
    fi
    printf '===== From the header %s\n\n%s\n\n' "${header##*/}" "$comment"
    mapfile -t -O ${#licences[@]} licences < <(licences_of "$header")
done

found=false
while IFS= read -r file; do
    [[ -s $file ]] || continue
    found=true
    printf '===== From the file %s of its package\n\n' "${file##*/}"
    cat "$file"
done < <(printf '%s\n' "${licences[@]}" | sort -u)
$found || ! $needed
