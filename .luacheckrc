std = "lua54"
max_line_length = 100

-- Tests of the language do on purpose what a linter warns of: they set globals, replace library
-- functions, shadow and drop variables, and leave blocks empty or unreachable.
files["tests/lua"] = { ignore = { "1..", "2..", "3..", "4..", "5.." } }
