# shellcheck shell=bash
# Unity ignores any file or folder of a package that has no .meta beside it.

# print_importer PATH: how Unity is to import it.
print_importer() {
    case $1 in
    *.cs) printf '%s\n' MonoImporter: "  serializedVersion: 2" "  defaultReferences: []" "  executionOrder: 0" ;;
    *.asmdef) echo AssemblyDefinitionImporter: ;;
    ./package.json) echo PackageManifestImporter: ;;
    *.md) echo TextScriptImporter: ;;
    *.dll) print_plugin_importer Windows Win64 ;;
    *.so) print_plugin_importer Linux Linux64 ;;
    *) printf '%s\n' "folderAsset: yes" DefaultImporter: ;;
    esac
    echo "  externalObjects: {}"
}

# print_plugin_importer EDITOR PLAYER: a native library for those two alone.
print_plugin_importer() {
    cat <<END
PluginImporter:
  serializedVersion: 2
  isPreloaded: 0
  isOverridable: 1
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {}
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: x86_64
        DefaultValueInitialized: true
        OS: $1
  - first:
      Standalone: $2
    second:
      enabled: 1
      settings:
        CPU: x86_64
END
}

# write_metas FOLDER: a GUID is a hash of its path, so that it stays the same from one release to
# the next. Unity does not look into Samples~, but copies a sample out of it with its .meta files.
write_metas() (
    cd "$1" || exit
    find . -mindepth 1 ! -name '*.meta' ! -name 'Samples~' | while read -r path; do
        {
            printf 'fileFormatVersion: 2\nguid: %s\n' "$(md5sum <<<"lockstep $path" | cut -c -32)"
            print_importer "$path"
        } >"$path.meta"
    done
)
