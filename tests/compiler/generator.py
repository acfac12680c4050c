"""Makes a random GLSL program from a seed.

Every program ends, is free of races and of undefined results, and computes with integers, or with
floats that hold small whole numbers. So any two correct implementations give the same bits.
"""

import random

from compiler.layouts import Block

WORDS = ["a", "b", "c", "d", "e"]
FLAGS = ["p", "q"]
BIT_FUNCTIONS = ["bitCount", "findLSB", "findMSB", "bitfieldReverse"]
ARRAY_LENGTH = 8
RESULT_WORDS = 16  # for each thread
INPUT_WORDS = 256
GROUPS = (2, 1, 1)
GROUP_SIZES = [(32, 1, 1), (64, 1, 1), (8, 8, 1), (5, 3, 1), (7, 3, 2), (33, 1, 1), (1, 1, 1),
               (100, 1, 1), (4, 4, 4)]
RESULTS, INPUTS, UNIFORMS, LAID_OUT, TOTALS = range(5)  # the bindings

PRELUDE = """\
#version 450
layout(local_size_x = {0}, local_size_y = {1}, local_size_z = {2}) in;
const uint THREADS = {threads}u;
layout(binding = 0) buffer Results {{ uint results[]; }};
layout(binding = 1) readonly buffer Inputs {{ uint inputs[]; }};
layout(binding = 4) buffer Totals {{ uint totals[4]; }};
layout(push_constant) uniform Push {{ uvec4 knobs; uint pushed[4]; }};
const uint TABLE[8] = uint[]({table});
shared uint board[THREADS];
uint id, hash, a, b, c, d, e, array[8];
bool p, q;
uvec4 v;
void mixin(uint x) {{ hash = hash * 31u + x; }}
void finish() {{
    uint at = id * {words}u;
    results[at] = hash; results[at + 1u] = a; results[at + 2u] = b; results[at + 3u] = c;
    results[at + 4u] = d; results[at + 5u] = e; results[at + 6u] = uint(p) + 2u * uint(q);
    results[at + 7u] = v.x ^ v.y * 3u ^ v.z * 5u ^ v.w * 7u;
    for (int i = 0; i < 8; i++) results[at + 8u + i] = array[i];
}}
"""

START = """\
id = gl_WorkGroupID.x * THREADS + gl_LocalInvocationIndex;
hash = id; a = inputs[id % 256u]; b = id * 7u + knobs.x; c = gl_LocalInvocationID.x;
d = gl_GlobalInvocationID.y + 3u * gl_LocalInvocationID.z; e = knobs.y;
p = (a & 4u) != 0u; q = (id & 1u) == 0u; v = uvec4(a, b, c, 1u) ^ knobs;
for (int i = 0; i < 8; i++) array[i] = a >> i;
"""


class Scope:
    """What a statement may do where it stands."""

    def __init__(self, depth=0, counters=(), in_loop=False, in_switch=False, leave=None):
        self.depth = depth
        self.counters = counters
        self.in_loop = in_loop
        self.in_switch = in_switch
        self.leave = leave  # makes a return statement, if one is allowed

    def inside(self, **changes):
        return Scope(**{**vars(self), "depth": self.depth + 1, **changes})


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.size = self.random.choice(GROUP_SIZES)
        self.threads = self.size[0] * self.size[1] * self.size[2]
        self.names = 0
        self.budget = 0
        self.functions = []
        self.uniforms = Block(self.random, "u", UNIFORMS, "uniform", copies=2)
        self.laid_out = Block(self.random, "s", LAID_OUT, "buffer", copies=self.threads * GROUPS[0])
        self.source = self.program()

    def pick(self, *choices):
        """Calls the choice if it is a function, so that only the chosen one uses up the budget."""
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def new_name(self):
        self.names += 1
        return f"n{self.names}"

    def leaf(self, scope):
        return self.pick(
            *WORDS, *scope.counters, "id", "hash", f"v.{self.pick(*'xyzw')}",
            f"knobs.{self.pick(*'xyzw')}", f"{self.random.randrange(9)}u",
            f"{self.random.getrandbits(32)}u")

    def word(self, scope, depth=2):
        if depth == 0:
            return self.leaf(scope)

        def x():
            return self.word(scope, self.random.randrange(depth))

        return self.pick(
            lambda: f"({x()} {self.pick(*'+-*&|^+-')} {x()})",
            lambda: f"({x()} {self.pick(*'+-*^')} {x()})",
            lambda: f"({x()} {self.pick('<<', '>>')} ({x()} & 31u))",
            lambda: f"({x()} {self.pick(*'/%')} {self.pick('8u', '7u', f'({x()} % 13u + 1u)')})",
            lambda: f"uint(int({x()}) {self.pick('/ 5', '/ -3', '>> 7')})",
            lambda: f"{self.pick('min', 'max')}({x()}, {x()})",
            lambda: f"uint({self.pick('min', 'max')}(int({x()}), int({x()})))",
            lambda: f"uint({self.pick(*BIT_FUNCTIONS)}({x()}))",
            lambda: f"({self.test(scope, depth - 1)} ? {x()} : {x()})",
            lambda: f"uint(float({x()} & 255u) * float({x()} & 63u) + float({x()} & 1023u))",
            lambda: f"{self.pick('array', 'TABLE')}[{x()} & 7u]",
            lambda: f"v[{x()} & 3u]",
            # Vulkan wants an index into push constants to be the same in every thread.
            lambda: f"pushed[(knobs.{self.pick(*'xyzw')} + gl_WorkGroupID.x) & 3u]",
            lambda: f"inputs[({x()} & 127u) + {self.random.randrange(128)}u]",
            lambda: self.uniforms.read(f"{x()} & 1u", x),
            lambda: self.laid_out.read("id", x))

    def test(self, scope, depth=2):
        def x():
            return self.word(scope, min(depth, self.random.randrange(2)))

        simple = [*FLAGS, lambda: f"(({x()} & {self.pick(1, 2, 3, 6)}u) == 0u)",
                  lambda: f"({x()} % 5u {self.pick('<', '>=', '!=')} {self.pick(1, 2, 3)}u)",
                  lambda: f"(int({x()}) {self.pick('<', '<=', '>', '>=')} int({x()}))"]
        if depth == 0:
            return self.pick(*simple)
        return self.pick(*simple, lambda: f"!{self.test(scope, depth - 1)}",
                         lambda: f"any(lessThan(v & 15u, uvec4({x()} & 3u)))",
                         lambda: f"({self.test(scope, depth - 1)} "
                                 f"{self.pick('&&', '||', '^^', '==')} "
                                 f"{self.test(scope, depth - 1)})")

    def rotation(self):
        names = self.random.sample(WORDS, self.random.randint(2, 4))
        moves = "".join(f" {to} = {source};" for to, source in zip(names, names[1:] + ["t"]))
        return f"{{ uint t = {names[0]};{moves} }}"

    def simple_statement(self, scope):
        def x():
            return self.word(scope)

        def call():
            if not self.functions or scope.depth > 2:
                return f"mixin({x()});"
            self.budget -= 3
            return (f"{{ uint t = {x()};"
                    f" uint r = {self.pick(*self.functions)}({self.leaf(scope)}, t);"
                    f" {self.pick(*WORDS)} = t + r; }}")

        return self.pick(
            lambda: f"{self.pick(*WORDS)} {self.pick('=', '+=', '^=')} {x()};",
            lambda: f"{self.pick(*WORDS)} = {self.leaf(scope)};",
            lambda: f"mixin({x()});",
            lambda: f"{self.pick(*FLAGS)} = {self.test(scope)};",
            lambda: f"{self.pick('array[%s & 7u]', 'v[%s & 3u]') % self.leaf(scope)} = {x()};",
            lambda: f"v = v.{''.join(self.random.sample('xyzw', 4))}"
                    f"{self.pick('', ' + a', ' * v')};",
            lambda: self.pick("atomicAdd(totals[0], %s);", "atomicXor(totals[1], %s);",
                              "atomicMax(totals[2], %s);", "atomicMin(totals[3], %s);") % x(),
            lambda: self.laid_out.write("id", lambda: self.word(scope, 1)),
            "{ bool t = p; p = q; q = t; }", self.rotation, call)

    def jump(self, scope):
        ways = ["break;"] * (scope.in_loop or scope.in_switch) * 2
        ways += ["continue;"] * scope.in_loop * 2
        if scope.leave:
            ways.append(lambda: scope.leave(scope))
        if not ways:
            return self.simple_statement(scope)

        before = self.pick("", lambda: self.simple_statement(scope))
        after = self.pick("", "", lambda: f" else {{ {self.simple_statement(scope)} }}")
        return f"if ({self.test(scope)}) {{ {before} {self.pick(*ways)} }}{after}"

    def branch(self, scope):
        otherwise = self.pick("", lambda: f" else {self.block(scope.inside())}")
        return f"if ({self.test(scope)}) {self.block(scope.inside())}{otherwise}"

    def loop(self, scope):
        i = self.new_name()
        rounds = self.pick(f"{self.random.randint(1, 4)}u", f"({self.leaf(scope)} & 3u)")
        body = self.block(scope.inside(in_loop=True, counters=(*scope.counters, i)))
        return self.pick(
            f"for (uint {i} = 0u; {i} < {rounds}; {i}++) {body}",
            lambda: f"for (uint {i} = 0u; {i} < 4u && {self.test(scope)}; {i}++, a += b) {body}",
            f"{{ uint {i} = 0u; while ({i}++ < {rounds}) {body} mixin({i}); }}",
            f"{{ uint {i} = 0u; do {body} while (++{i} < {rounds}); mixin({i}); }}",
            f"{{ uint {i} = 0u; while (true) {{ if (++{i} > {rounds}) break; {body} }} }}",
            f"{{ uint {i} = 1u; do {body} while (false); }}")

    def switch(self, scope):
        labels = [f"case {value}u:" for value in self.random.sample(range(6), self.pick(1, 3, 5))]
        labels += ["default:"] * self.pick(0, 1, 1)
        self.random.shuffle(labels)

        inside = scope.inside(in_switch=True)
        cases = [f"{label} {self.pick('', *[lambda: self.block(inside)] * 3)} "
                 f"{self.pick('', 'break;', 'break;')}" for label in labels]
        return f"switch ({self.word(scope, 1)} % 6u) {{\n" + "\n".join(cases) + " mixin(1u);\n}"

    def statement(self, scope):
        self.budget -= 1
        choices = [self.simple_statement] * 3 + [self.jump] * 2
        if scope.depth < 4 and self.budget > 0:
            choices += [self.branch, self.branch, self.loop, self.loop, self.switch]
        return self.random.choice(choices)(scope)

    def block(self, scope):
        count = self.random.randint(1, 4 if self.budget > 0 else 1)
        return "{\n" + "".join(self.statement(scope) + "\n" for _ in range(count)) + "}"

    def function(self):
        name = self.new_name()
        scope = Scope(1, ("x", "y"), leave=lambda where: f"return {self.word(where, 1)};")
        self.budget = 6
        body = self.block(scope)
        self.functions.append(name)
        return (f"uint {name}(uint x, inout uint y) {{\ny += x; {body}\n"
                f"return {self.word(scope)};\n}}\n")

    def exchange(self, scope):
        """Every thread of the group gets here, however it has diverged on the way."""
        return (f"board[gl_LocalInvocationIndex] = {self.word(scope)};\nbarrier();\n"
                f"{self.pick(*WORDS)} += board[{self.word(scope, 1)} % THREADS];\nbarrier();\n")

    def barrier_loop(self):
        i = self.new_name()
        scope = Scope(1, (i,))
        self.budget = 8
        shared_jump = self.pick("", f"if (({i} + knobs.z) % 3u == 0u) continue;\n",
                                f"if ({i} > (knobs.w + gl_WorkGroupID.x) % 3u) break;\n")
        return (f"for (uint {i} = 0u; {i} < 2u + knobs.x % 3u; {i}++) {{\n{self.block(scope)}\n"
                f"{shared_jump}{self.exchange(scope)}{self.statement(scope)}\n}}\n")

    def crowd(self):
        """Values that stay live all through main: at times, more than there are registers for."""
        # The last is rare, because lavapipe takes a long time over it.
        words, flags = self.random.choices([(0, 0), (0, 24), (540, 20)], [400, 100, 1])[0]
        before = [f"uint w{i} = inputs[(id + {i}u) % 256u] + {i}u;" for i in range(words)]
        before += [f"bool f{i} = (a >> {i}) % 3u == 0u;" for i in range(flags)]
        after = [f"hash = hash * 33u + w{i};" for i in range(words)]
        after += [f"if (f{i}) hash = hash * 5u + b;" for i in range(flags)]
        return "\n".join(before) + "\n", "\n".join(after) + "\n"

    def program(self):
        table = ", ".join(f"{self.random.getrandbits(32)}u" for _ in range(ARRAY_LENGTH))
        text = PRELUDE.format(*self.size, threads=self.threads, table=table, words=RESULT_WORDS)
        text += self.uniforms.declaration + self.laid_out.declaration
        text += "".join(self.function() for _ in range(self.random.randrange(3)))

        before, after = self.crowd()
        text += "void main() {\n" + START + before + self.pick("", self.barrier_loop)
        self.budget = 20
        scope = Scope(leave=lambda _: "finish(); return;" if self.random.random() < 0.3 else
                      "results[id * 16u] = hash ^ a; return;")
        while self.budget > 0:
            text += self.statement(scope) + "\n"
        return text + after + "finish();\n}\n"
