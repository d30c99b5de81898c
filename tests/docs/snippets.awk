# Turns each C++ block of the manual into a function.
BEGIN { print "#include \"context.hpp\"" }
/^```$/ && inside { print "}"; inside = 0 }
inside { print }
/^```cpp$/ { printf "void snippet%d() {\n#line %d \"%s\"\n", NR, FNR + 1, FILENAME; inside = 1 }
