# Makes a new installation's settings from the sample.
s/^driver = "dummy"/driver = "usb"  /
s/^journal = false/journal = true /
s/^# state_dir =/state_dir =/
/^\[printer\]/,/^$/s/^# device =/device =/
