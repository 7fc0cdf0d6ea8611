# The settings under which Wine runs lcgui. Other scripts read this file with `source`.
wine_place=${XDG_CACHE_HOME:-$HOME/.cache}/lcgui-windows
export WINEPREFIX="$wine_place/wine" WINEDEBUG=-all
# Python's own C runtime goes before Wine's. Nothing needs .NET, a browser or a debugger.
export WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml,winedbg.exe='

# Makes the Windows system in WINEPREFIX, unless it is there.
prepare_wine() {
    local windows=$WINEPREFIX/drive_c/windows
    [ ! -f "$windows/system32/bcryptprimitives.dll" ] || return 0
    mkdir -p "$WINEPREFIX"
    wine winecfg -v win10
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans*.ttf "$windows/Fonts"
    # Libraries written in Rust, such as the reader of Excel files, ask for random bytes by a name
    # that Wine 8 lacks. This library only passes that name on to the older one.
    echo 'EXPORTS ProcessPrng = advapi32.SystemFunction036' > "$WINEPREFIX/random.def"
    ld -m i386pep --shared --entry 0 -o "$windows/system32/bcryptprimitives.dll" "$WINEPREFIX/random.def"
}

# Under Wine 8, Python starts only if its standard streams are not plain files.
run_in_wine() {
    wine "$@" </dev/null 2>&1 | sed --unbuffered '/wine: .* FS volume label/d'
}
