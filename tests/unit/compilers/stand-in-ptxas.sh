#!/bin/sh
# Stands in for a ptxas whose version is in the file beside it that ends in ".version", or else
# 12.8.93. Its module is its own command line; a word in the PTX makes it misbehave.
version=$(cat "$0.version" 2> /dev/null || echo 12.8.93)
case $1 in
--version)
    echo "ptxas: NVIDIA (R) Ptx optimizing assembler"
    echo "Cuda compilation tools, release ${version%.*}, V$version"
    exit
    ;;
--help)
    echo "Allowed values: 'compute_80','sm_80','sm_90','sm_90a','sm_100'. Default: 'sm_80'."
    exit
    ;;
esac
# A module that holds every line of the file that ends in ".crash" or ".refuse" has that effect.
for effect in crash refuse; do
    [ -f "$0.$effect" ] || continue
    holds=true
    while $holds && read -r line; do
        grep -qF -- "$line" module.ptx || holds=false
    done < "$0.$effect"
    if $holds; then
        echo $effect > module.ptx
    fi
done
case $(cat module.ptx) in
refuse) echo "ptxas fatal   : Parsing error" >&2 && exit 255 ;;
crash) kill -SEGV $$ ;;
internal) echo "ptxas fatal   : (C7907) Internal compiler error." && exit 255 ;;
stop) kill -TERM $$ ;;
stage-*) sh -c "kill -$(cut -d- -f2 module.ptx) \$\$" || exit ;;
nvcc-*) echo "nvcc error   : 'ptxas' died due to signal $(cut -d- -f2 module.ptx) " && exit 1 ;;
hang) sleep 100 ;;
spin) while :; do :; done ;;
suspend) kill -STOP $PPID && sleep 1.6 && kill -CONT $PPID && sleep 0.1 && echo "$@" > output ;;
silent) ;;
*) echo "$@" > output ;;
esac
