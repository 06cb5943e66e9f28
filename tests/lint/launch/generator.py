"""Makes scripts from harmless words. They start only the stubs `launch`, `say`, `grep` and `tee`, and write no file."""

import itertools
import random

TEXTS = ("A", "B", "C", "D")
NUMBERS = ("N", "M")
ARRAYS = ("xs", "ys")
NEVER_SET = ("U", "V")
VARIABLES = (*TEXTS, *NUMBERS, *NEVER_SET)
ENVIRONMENT = {"A": "from env", "B": "", "N": "4", "M": "2"}

_PLAIN = ("a", "b", "ab", "7", "x.py", "--nnodes=2", "--flag", "-v", "host-0.svc:29500", "/data/run.1", "k=v", "a,b")
_SPACED = ("", " ", "a b", " a  b ", "--lr 3 --fast", "a\tb", "a\nb", "é", "#", "a;b", "*", "a|b", "(a)")
_ESCAPED = ("\\ ", "\\$", '\\"', "\\'", "\\\\", "\\a", "\\#", "\\*", "a\\\nb", "\\;")
_PATTERNS = ("a", "*", "a*", "*b", "?", "*.", ".*", "*-", "-*", "*/", "*:", ":*", "'*'", '"a"', "[ab]", "$B")
_OPTIONS = ("-e", "+e", "-o pipefail", "+o pipefail", "-eo pipefail", "-o errexit", "-a", "+a")


class Generator:
    def __init__(self, seed, library):
        self._random, self._library = random.Random(seed), library
        self._launch_numbers = itertools.count()
        self._functions = []
        self._unknown_share = self._random.choice((0, 0, 0.05, 0.15))

    def scripts(self):
        """A file to source, and the script that may source it."""
        library = self._lines(3, {"library"})
        opening = self._pick("", "", "set -e\n", "set -eo pipefail\n", "set -o pipefail\n")
        closing = self._pick("", f"\n{self._launch()}", f"\n{self._launch()}")
        return library + "\n", opening + self._lines(8, set()) + closing + "\n"

    def _pick(self, *choices):
        choice = self._random.choice(choices)
        return choice() if callable(choice) else choice

    def _several(self, make, least, most, joiner):
        return joiner.join(make() for _ in range(self._random.randint(least, most)))

    def _is_unknown(self):
        return self._random.random() < self._unknown_share

    # Words

    def _word(self):
        return self._several(self._piece, 1, self._pick(1, 1, 2, 3), "")

    def _words(self, most=4):
        return self._several(self._word, 1, most, self._pick(" ", " ", "  ", " \\\n  "))

    def _piece(self):
        return self._pick(
            *[lambda: self._pick(*_PLAIN)] * 3,
            *[self._expansion] * 3,
            *[lambda: '"' + self._several(self._in_quotes, 0, 3, "") + '"'] * 3,
            lambda: "'" + self._pick(*_SPACED, "$A", '"', "\\") + "'",
            lambda: self._pick(*_ESCAPED),
        )

    def _in_quotes(self):
        return self._pick(self._expansion, self._expansion, self._pick(*_PLAIN, *_SPACED), self._pick(*_ESCAPED, "'"))

    def _expansion(self):
        name, array = self._pick(*TEXTS, *TEXTS, *NUMBERS), self._pick(*ARRAYS)
        if self._is_unknown():
            return self._pick(
                *("$(say a b)", "`say 3`", "$(say)", f"$(say ${name})", f"${{{name}/a/b}}", f"${{{name}:1:2}}"),
                *(f"${{{name}^^}}", "$U", "$'a\\tb'", "{a,b}", f"${{{array}[@]:1}}", "$((N++))", "$((M += 2))"),
            )
        return self._pick(
            *(f"${name}", f"${{{name}}}") * 3,
            *[self._alternative] * 3,
            lambda: f"${{{name}{self._pick('#', '##', '%', '%%')}{self._pick(*_PATTERNS)}}}",
            lambda: f"$(({self._sum(2)}))",
            lambda: self._pick("$1", "${2}", "$3", "$#", "$@", "$*", "$?", f"${{#{name}}}"),
            lambda: self._pick(f"${{{array}[@]}}", f"${{{array}[*]}}", f"${{{array}[1]}}", f"${{#{array}[@]}}"),
        )

    def _alternative(self):
        operator = self._pick(":-", ":-", "-", ":+", "+", ":=", "=")
        name = self._pick(*TEXTS, *NEVER_SET, *(() if "=" in operator else ("1", "3")))
        operand = self._pick("", "8", "a b", '"a b"', "'a b'", "$A", '"$B"', "--x=$N", "a\\ b", self._expansion)
        return f"${{{name}{operator}{operand}}}"

    def _sum(self, depth):
        if not depth:
            return self._pick("1", "8", "010", "-3", "N", "M", "$N", "${M}", "${W:-2}")
        left, right = self._sum(depth - 1), self._sum(self._random.randrange(depth))
        return self._pick(f"{left} + {right}", f"{left}*{right}", f"({left} - {right})", f"{left} / 3", f"{left}%5")

    # Statements. `inside` names what they stand in.

    def _lines(self, most, inside):
        return self._several(lambda: self._statement(inside), 1, most, self._pick("\n", "\n", "; ", " # note\n"))

    def _statement(self, inside):
        if len(inside) < 3 and self._random.random() < 0.35:
            return self._compound(inside | {len(inside)})
        return self._simple(inside)

    def _simple(self, inside):
        return self._pick(
            *[self._launch] * 5,
            *[self._assignment] * 5,
            self._setting,
            self._setting,
            lambda: self._call(inside),
            lambda: self._call(inside),
            lambda: self._jump(inside),
        )

    def _launch(self):
        prefix = self._pick("", "", "", self._prefix, lambda: "env " + self._pick("A=1 ", 'C="$A" D=2 '))
        redirect = self._pick("", "", "", "", " 2>&1", " >/dev/null", " >/dev/null last")
        return f"{prefix}launch {next(self._launch_numbers)} {self._words()}{redirect}"

    def _prefix(self):
        return self._several(lambda: f"{self._pick(*TEXTS)}={self._word()} ", 1, 2, "")

    def _assignment(self):
        name, number, array = self._pick(*TEXTS), self._pick(*NUMBERS), self._pick(*ARRAYS)
        if self._is_unknown():
            return self._pick(
                *(f"read {name} <<< 'a b'", f"printf -v {name} b", f"let {number}=5", f"(({number} += 1))"),
                *(f"{array}[1]=b", f"export $(say {name}=b)", f'eval "$(say {name}=b)"', f"{name}=$(say a)"),
            )
        return self._pick(
            *[lambda: f"{self._pick('', '', 'export ', 'declare ', 'declare -x ')}{name}={self._word()}"] * 4,
            lambda: f"{name}+={self._word()}",
            lambda: f"{self._pick('', 'export ')}{self._prefix().rstrip(' ')}z",
            lambda: f"{number}=$(({self._sum(2)}))",
            lambda: f"{array}{self._pick('=', '=', '+=')}({self._words()})",
            self._pick(f"export {name}", f"unset {name}", f"{name}=", f"{array}=()", f"export -n {name}"),
        )

    def _setting(self):
        return self._pick(
            *(f"set {self._pick(*_OPTIONS)}", lambda: f"set -- {self._words()}", "shift", "true", "false"),
            *(lambda: f"echo {self._words()}", lambda: f": {self._words()}", "eval 'C=$A; D=\"a b\"'"),
        )

    def _call(self, inside):
        if self._functions and self._random.random() < 0.7:
            return f"{self._pick('', '', '', self._prefix)}{self._pick(*self._functions)} {self._words()}"
        if inside & {"library", "function"}:
            return self._launch()
        return f"{self._pick('source', '.')} {self._library}"

    def _jump(self, inside):
        choices = [
            "exit 0",
            "exit",
            lambda: f"{{ {self._launch()} || exit $?; }}",
            "{ say giving-up; exit 3; }",
            lambda: f"exec launch {self._tail()}",
        ]
        if "function" in inside:
            choices += ["return", "return 0", "return 2", *[lambda: f"local {self._pick(*TEXTS)}={self._word()}"] * 6]
        if "loop" in inside:
            choices += ["break", "continue"] * 3
        return self._pick(*choices)

    def _tail(self):
        return f"{next(self._launch_numbers)} {self._words()}"

    def _condition(self):
        if self._is_unknown():
            return self._pick("grep yes", "grep no", "[ -d / ]", "[ -f /no/such/file ]", "((N > 3))")
        name, number = self._pick(*TEXTS), self._pick(*NUMBERS)
        return self._pick("", "", "", "! ") + self._pick(
            *("true", "false", self._launch, f'[ -z "${name}" ]', f"[ -n ${name} ]", f"[[ -n ${name} ]]", "[ $? = 0 ]"),
            *(f"[ ${number} -gt 3 ]", f'test "${number}" -eq 2', f'[[ ${number} -le 4 && "${name}" != a ]]'),
            *(f"[[ ${name} == a* || ! ${name} ]]", f'[ "${name}" = a -o $N -ne 4 ]', f'[ ! "${name}" ]'),
            lambda: f'[ "${name}" = {self._word()} ]',
        )

    def _compound(self, inside):
        def body(*more):
            return self._lines(3, inside | set(more))

        def apart():
            return self._lines(2, inside - {"loop"} | {"subshell"})

        def link():
            return self._pick(self._condition, lambda: self._simple(inside), lambda: f"{{ {body()}; }}")

        return self._pick(
            lambda: f"if {self._condition()}; then {body()}; fi",
            lambda: f"if {self._condition()}\nthen\n{body()}\nelse\n{body()}\nfi",
            lambda: f"if {self._condition()}; then {body()}; elif {self._condition()}; then {body()}; fi",
            lambda: f"case {self._word()} in\n{self._several(lambda: self._case_item(body), 1, 3, '')}esac",
            *[lambda: link() + self._several(lambda: self._pick(" && ", " || ", " &&\n") + link(), 1, 3, "")] * 3,
            lambda: f"for {self._pick('i', *TEXTS)} in {self._words(2)}; do {body('loop')}; done",
            lambda: self._counted_loop(inside),
            lambda: f"( {apart()} )",
            lambda: self._pick(f"{self._launch()} | {self._launch()}", f"{{ {apart()}; }} | tee"),
            lambda: f"{{ {self._launch()} & wait; }}",
            *[lambda: self._function(inside)] * 2,
        )

    def _case_item(self, body):
        return f"{self._several(lambda: self._pick(*_PATTERNS), 1, 2, '|')}) {body()};;\n"

    def _counted_loop(self, inside):
        counter, body = f"k{next(self._launch_numbers)}", self._lines(3, inside | {"loop"})
        return self._pick(
            f"{counter}=0; while [ ${counter} -lt 2 ]; do {counter}=$(({counter} + 1)); {body}; done",
            f"{counter}=0; until [ ${counter} = 2 ]; do {counter}=$(({counter} + 1)); {body}; done",
            f"for (({counter} = 0; {counter} < 2; {counter}++)); do {body}; done",
        )

    def _function(self, inside):
        if len(inside - {"library"}) > 1:
            return self._launch()
        body = self._lines(4, inside | {"function"})
        self._functions.append(f"f{len(self._functions)}")  # only now, so that none calls itself
        return f"{self._pick('{}()', 'function {}').format(self._functions[-1])} {{\n{body}\n}}"
