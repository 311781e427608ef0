#!/usr/bin/env bash
# Installs the command line away from the checkout: from a git URL, and from its packaged crates.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# As the tests are built, so that their dependencies serve again.
export CARGO_TARGET_DIR="$checkout/target" CARGO_PROFILE_DEV_DEBUG="${CARGO_PROFILE_DEV_DEBUG:-line-tables-only}"
export CARGO_INCREMENTAL=0

install_and_try() {
  local root="$scratch/$1" program="$scratch/$1/bin/tracedrop"
  shift
  cargo install --quiet --debug --root "$root" "$@"
  "$program" summary "$checkout/demos/late-sender.tdrop" | grep '60 matched' >/dev/null
  "$program" plot "$checkout/demos/late-sender.tdrop" -o "$root/timeline.png"
  "$program" completions bash > "$root/completions"
  bash -c 'source "$1"; COMP_WORDS=(tracedrop publ) COMP_CWORD=1; _tracedrop tracedrop publ tracedrop; echo "${COMPREPLY[*]}"' \
    bash "$root/completions" | grep -x publish >/dev/null
  echo "installed: $(basename "$root")"
}

# A repository of the files as they are now. Its commit and its address change only with them, which lets cargo reuse
# an earlier build.
repository="$CARGO_TARGET_DIR/tmp/repository"
rm -rf "$repository" && mkdir -p "$repository" && cd "$repository"
cp -R "$checkout"/{Cargo.toml,Cargo.lock,crates,web,bench,fuzz} .
git init --quiet && git add .
GIT_AUTHOR_DATE='@1 +0000' GIT_COMMITTER_DATE='@1 +0000' \
  git -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false commit --quiet --message Sources
cargo package --quiet --locked --no-verify --workspace --exclude tracedrop-web --exclude tracedrop-worker \
  --exclude tracedrop-generator --exclude tracedrop-fuzz --target-dir "$scratch"
cd "$scratch"
install_and_try from-git --locked --git "file://$repository" tracedrop

patches=()
for crate in package/*.crate; do
  tar -xzf "$crate"
  folder=$(basename "$crate" .crate)
  case ${folder%-*} in
    tracedrop) program_folder=$folder ;;
    *) patches+=(--config "patch.crates-io.${folder%-*}.path='$scratch/$folder'") ;;
  esac
done
install_and_try from-crates --locked --path "$program_folder" "${patches[@]}"
