"""Toolchains, data tools and desktop programs. What they remove, reset or stop is mostly cheap to redo."""

from decision_guards.evidence.shell.tables.rows import destroys, each, runs, writes

_TOOLCHAINS = each("""flutter dart deno swift pod carthage mix rebar3 stack cabal opam dune lein sbt gradle gradlew
    bazel buck2 meson xmake conan vcpkg nimble shards zig elm luarocks pixi rye hatch nx turbo lerna ng expo""")

RULES = (
    destroys(
        "deletes stored data or runs",
        "dvc gc",
        "git-lfs migrate import|export",
        "mlflow gc",
        "sqlmesh invalidate",
        "hdfs|hadoop|distcp -overwrite",
        "wandb sync --clean*",
        "dbt run|build|seed --full-refresh",
        "git-annex drop|dropunused",
    ),
    destroys("deletes files from an archive", "zip -d|--delete", "7z|7za|7zr|7zz|rar|ar|lha|arj d"),
    destroys("deletes the files that it has packed", "7z|7za|7zr|7zz -sdel", "rar m|mf", "rar -df|-dw", verbs="move"),
    destroys("changes the original files beyond undoing", "exiftool -overwrite_original* -*=", "mat2 --inplace"),
    # A project's dependencies, hooks and build output.
    writes(
        f"{_TOOLCHAINS} ... clean|remove|rm|uninstall|reset|prune|purge-cache !ecto.*|self|switch|-r|--remote",
        "pre-commit|husky|lefthook|nbstripout|git-lfs uninstall|clean|gc",
        "nvm|fnm|pyenv|rbenv|asdf|conda|mamba|micromamba|sdk deactivate",
        "gradle|gradlew|bazel --stop",
        "bazel shutdown",
        "ollama|lms stop|unload",
        "watchman|ccache|sccache|zinc|bloop|nailgun|mvnd|dmypy|eslint_d|prettierd|spring",
        "gpgconf --kill",
        "pm2|scoop reset",
        "zoxide|autojump|fasd|jump|z",
        "helm repo|plugin remove|rm|uninstall",
        "kubectl|oc config",
        "docker|podman context|buildx",
        "ssh-agent -k",
    ),
    # The state of this shell or this desktop.
    runs(each("deactivate module ml direnv hash unalias xset xrandr setxkbmap gsettings xdotool stop-transcript")),
    runs(each("playerctl mpc cmus-remote spotify amixer pactl timew watson asciinema")),
    # Their operands are questions, or steps that shape a copy of the input.
    runs(each("dict sdcv trans howdoi cheat cht.sh eg navi googler ddgr llm sgpt")),
    runs(each("mlr xsv qsv csvcut sox qpdf pdftk gs mogrify svgo terser esbuild purgecss objcopy patchelf sqlfluff")),
    runs(each("sd sad rpl choose gifsicle jpegoptim optipng pngcrush oxipng cpdf pdfcpu mkvmerge dasel xmlstarlet jo")),
    runs(
        each("samtools bcftools vcftools bedtools seqkit plink datamash csvtk gron fzf sk gum dialog whiptail zenity")
    ),
)
