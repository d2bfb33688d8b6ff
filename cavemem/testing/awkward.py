"""Config files as people really keep them, by format."""

AWKWARD: dict[str, dict[str, str]] = {
    "json": {
        "plain": '{\n  "theme": "dark"\n}\n',
        "comments": '// mine\n{\n  /* why */\n  "theme": "a // b" // last\n}\n// end\n',
        "tabs and CRLF": '{\r\n\t"theme": {\r\n\t\t"name": "dark"\r\n\t}\r\n}\r\n',
        "BOM": '\ufeff{\n    "theme": "dunkel ü"\n}',
        "one line": '{"theme":"dark","size":1.50}',
        "trailing comma": '{\n  "theme": [1, 2,],\n}\n',
        "bare": "{ }",
        "empty": "",
    },
    "toml": {
        "plain": 'theme = "dark"\n\n[tui]\nsize = 1\n',
        "comments": '#:schema x\n# mine\n[tui] # why\nnote = """\n[not.a.table]\n"""\n# end',
        "tabs and CRLF": '[tui]\r\n\ttheme = "dark"\r\n',
        "BOM": '\ufefftheme = "dunkel ü"',
        "one line": "tui = { size = 1.50 }",
        "bare": "# nothing yet\n",
        "empty": "",
    },
    "yaml": {
        "plain": "theme: dark\nsize: ~\n",
        "comments": "# mine\n---\ntheme:   'dark'  # why\nnote: |\n  # text\n\n# end",
        "tabs and CRLF": 'theme:\r\n    name: "a\tb"\r\n',
        "BOM": "\ufefftheme: dunkel ü",
        "one line": "{theme: dark, size: 1.50}",
        "bare": "# nothing yet\n",
        "empty": "",
    },
}
BROKEN = {"json": '{"a":', "toml": "a = [1,\n", "yaml": "a: [1,\n"}
