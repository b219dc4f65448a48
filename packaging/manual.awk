# Turns the output of `iolens --version` and `iolens --help` into the start of the man page.
function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

NR == 1 { print ".TH IOLENS 1 \"\" \"iolens " $2 "\" \"User Commands\""; next }
NR == 2 { sub(/^iolens /, ""); sub(/\.$/, ""); print ".SH NAME\niolens \\- " $0; next }
/^Usage:/ { print ".SH SYNOPSIS"; next }
/^Options:/ { print ".SH OPTIONS"; next }
/^Exit status: / { sub(/^Exit status: /, ""); print ".SH EXIT STATUS\n" roff($0); next }
/^$/ { paragraph = 1; next }

# A command or option, two spaces or more, and what it does.
/^  [^ ]/ {
    sub(/^  /, "")
    match($0, /  +/)
    print ".TP\n.B " roff(RSTART ? substr($0, 1, RSTART - 1) : $0)
    if (RSTART)
        print roff(substr($0, RSTART + RLENGTH))
    paragraph = 0
    next
}
/^ / { sub(/^ +/, ""); print ".br\n" roff($0); next }
{ print (paragraph ? ".PP\n" : "") roff($0); paragraph = 0 }
