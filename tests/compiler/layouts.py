"""Random blocks for the generator: nested structures, arrays and matrices, in std140 and std430."""

SCALARS = {"uint": "uvec", "int": "ivec", "float": "vec"}
MAX_BYTES_A_COPY = 4096


class Block:
    """A block that holds an array of `copies` structures, so that each thread can have its own."""

    def __init__(self, random, name, binding, kind, copies):
        self.random = random
        self.name = name
        self.declaration = ""
        self.structures = {}

        structure = self.new_structure(nested=True)
        packing = "std140" if kind == "uniform" else random.choice(["std140", "std430"])
        order = random.choice(["row_major", "column_major"])
        self.members = self.structures[structure]
        self.declaration += (f"layout(binding = {binding}, {packing}, {order}) {kind} Block_{name} "
                             f"{{ float before_{name}; {structure} {name}[{copies}]; }};\n")

    def new_type(self, nested):
        scalar = self.random.choice(list(SCALARS))
        side = self.random.randint(2, 4)
        choices = [scalar, f"{SCALARS[scalar]}{side}", f"mat{side}x{self.random.randint(2, 4)}"]
        if nested and self.random.random() < 0.25:
            return self.new_structure(nested=False)
        return self.random.choice(choices)

    def new_structure(self, nested):
        members = [(f"m{i}", self.new_type(nested), self.random.choice([0, 0, 2]))
                   for i in range(self.random.randint(1, 3))]
        name = f"Struct_{self.name}{len(self.structures)}"
        self.structures[name] = members
        fields = "".join(f" {kind} {field}{f'[{length}]' * bool(length)};"
                         for field, kind, length in members)
        self.declaration += f"struct {name} {{{fields} }};\n"
        return name

    def index(self, count, word):
        return self.random.choice([str(self.random.randrange(count)), f"{word()} % {count}u"])

    def path(self, copy, word):
        """A way down to a scalar, a vector or a matrix, and the type of that."""
        text = f"{self.name}[{copy}]"
        members = self.members
        while members:
            field, kind, length = self.random.choice(members)
            text += f".{field}" + (f"[{self.index(length, word)}]" if length else "")
            members = self.structures.get(kind)
        return text, kind

    def narrow(self, text, kind, word):
        """One step further: from a matrix to a column, or from a vector to a component."""
        if kind.startswith("mat"):
            return f"{text}[{self.index(int(kind[3]), word)}]", f"vec{kind[5]}"
        scalar = next(scalar for scalar, vector in SCALARS.items() if vector == kind[:-1])
        return f"{text}[{self.index(int(kind[-1]), word)}]", scalar

    def read(self, copy, word):
        text, kind = self.path(copy, word)
        while kind not in SCALARS:
            text, kind = self.narrow(text, kind, word)
        return f"floatBitsToUint({text})" if kind == "float" else f"uint({text})"

    def write(self, copy, word):
        text, kind = self.path(copy, word)
        while kind not in SCALARS and self.random.random() < 0.5:
            text, kind = self.narrow(text, kind, word)

        if kind in SCALARS:
            return f"{text} = {kind}({word()} & 0xffffu);"
        count = int(kind[3]) * int(kind[5]) if kind.startswith("mat") else int(kind[-1])
        parts = ", ".join(f"t + {i}u" for i in range(count))
        return f"{{ uint t = {word()} & 0xffffu; {text} = {kind}({parts}); }}"
