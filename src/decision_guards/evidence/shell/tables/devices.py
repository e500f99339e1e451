"""Macs, phones, firmware and the chips on a board."""

from decision_guards.evidence.shell.tables.rows import destroys, disrupts, exposes, writes

RULES = (
    destroys(
        "overwrites the firmware or the system of a device",
        "flashrom -w|--write|-E|--erase",
        "fastboot flash|flashall|format|format:*|update|-w",
        "fastboot -w",
        "fastboot flashing|oem unlock*|lock*",
        "heimdall flash",
        "fwupdmgr downgrade",
        "adb sideload",
        "idevicerestore",
        "esptool|esptool.py ... erase*|write?flash",
        "espefuse|espefuse.py ... burn*",
        "avrdude -e|-U=*:w:*",
        "dfu-util -D|--download",
        "st-flash write",
        "nrfjprog -e|--recover",
        "mstflint|flint +burn",
        "nandwrite|flashcp|ubiupdatevol|ubirmvol|firstboot|jffs2reset",
        "mtd write",
        "sysupgrade -n",
        "createinstallmedia",
        verbs="flash erase write",
    ),
    destroys("erases an app's data", "pm clear", "ideviceinstaller -U", verbs="clear"),
    destroys("erases the search index or the logs", "mdutil -E|-X", "log erase", verbs="erase"),
    destroys("removes management profiles", "profiles -R|-D", verbs="remove"),
    exposes("turns a protection off", "tmutil disable*", "xattr -r -d|-c +/Applications|/", verbs="disable"),
    disrupts(
        "interrupts the machine, or cuts off its remote users",
        "pmset sleepnow",
        "softwareupdate -R|--restart",
        "systemsetup -setremotelogin=off",
    ),
    # These start again when they are next needed.
    writes("adb kill-server|disconnect|forward|reverse", "am force-stop", "xcrun simctl shutdown|terminate"),
)
