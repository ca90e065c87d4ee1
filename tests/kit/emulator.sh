# shellcheck shell=bash
# What the emulator example needs of the machine.

cartridge=/usr/share/nes/efp.nes

# has_emulator: skips the test unless that is all installed.
has_emulator() {
    [[ -f /usr/include/libretro-common/libretro.h ]] || skip "retroarch-dev is not installed"
    [[ -f $cartridge ]] || skip "efp is not installed"
    compgen -G '/usr/lib/*/libretro/nestopia_libretro.so' >/dev/null ||
        skip "libretro-nestopia is not installed"
}
