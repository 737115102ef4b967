# Records every call and changes nothing.
version: 1
mode: audit
