#!/bin/sh
# Puts dlib's 68-point model where the environment given as $1 finds it. Needs no root.
set -eu
venv=$1
model=shape_predictor_68_face_landmarks.dat

for folder in "${CURATOR_MODELS:-/usr/share/dlib}" /usr/share/dlib "$venv/share/dlib"; do
    [ -f "$folder/$model" ] && exit 0
done

if command -v apt-get >/dev/null; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$venv/share/dlib"
    apt="apt-get -qq -o Dir::State::Lists=$work/lists -o Dir::Cache=$work/cache -o APT::Sandbox::User=$(id -un)"
    if (cd "$work" && $apt update && $apt download libdlib-data && dpkg -x libdlib-data*.deb unpacked); then
        mv "$work/unpacked/usr/share/dlib/$model" "$venv/share/dlib/$model.partial"
        mv "$venv/share/dlib/$model.partial" "$venv/share/dlib/$model"
        exit 0
    fi
fi
"$venv/bin/python" -m curator.faces.landmark_model
