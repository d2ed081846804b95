#!/usr/bin/env bash
# Checks the Foundry module against Foundry's published types. It needs npm.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

npm install --silent --no-save --prefix . typescript@5.9
# Unpacked by hand: the types' dependencies describe the canvas and the editor, which we do not use.
mkdir node_modules/fvtt-types
tar -xzf "$(npm pack --silent @league-of-foundry-developers/foundry-vtt-types@13.345.1)" \
    --strip-components 1 -C node_modules/fvtt-types
cp "$here"/foundry/* "$here/../pi_app/foundry/dicewatch.mjs" .
node_modules/.bin/tsc
