package formula

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// This file words the parser's refusals, and decides nothing about what a formula means.
// A hint must never lead to another function: where the text has two readings, it gives both or neither.

const (
	boxExample   = "write a box as x=0:1,y=-pi:pi"
	plainNumbers = "write decimals with a point and thousands with no mark"
	jumps        = "a network cannot follow a jump; a steep ramp made of min and max comes near one"
	comparisons  = "a comparison is not a number; write if(condition, a, b), as in if(x<1, x, 2-x)"
	forStep      = "write if(x>0, 1, 0) or if(x>=0, 1, 0), which differ at 0"
	forAbs       = "write abs(x) for |x|"
	inDegrees    = "angles are in radians: radians(x) turns degrees into them, and degrees(x) turns them back"
)

// characterHints says what to write in place of a character that other languages use.
var characterHints = map[rune]string{
	'√': "write sqrt(x) for √x", '∛': "write cbrt(x) for ∛x", '°': inDegrees,
	'{': "group with round brackets", '}': "group with round brackets", '\\': "write plain text such as sin(x)/2, not LaTeX",
	'⌊': jumps, '⌈': jumps, '?': comparisons,
	'%':  "write a percentage as a fraction, such as 0.05; there is no remainder, since it jumps",
	'.':  "write * / and ^ without a dot, and a function as sin(x) or np.sin(x)",
	'\'': "write a derivative out in full, and names and numbers without quotes", '"': "write names and numbers without quotes",
}

func (s source) foreignCharacter(at int, r rune) *Error {
	hint, known := characterHints[r]
	switch {
	case s.name == "box" && strings.ContainsRune("{}.∈", r):
		hint = boxExample
	case !known:
		return s.errorAt(at, fmt.Sprintf("%q is not part of the language", r), "use numbers, names, + - * / ^ and round brackets")
	}
	return s.errorAt(at, fmt.Sprintf("%q cannot stand here", r), hint)
}

// symbolHints says what to write in place of a symbol of conditions that stands among terms.
var symbolHints = map[string]string{
	"<": comparisons, "<=": comparisons, ">": comparisons, ">=": comparisons, "==": comparisons, "!=": comparisons,
	"&": comparisons, "&&": comparisons, "~": comparisons, "|": forAbs, "||": forAbs, "!": "there is no factorial",
}

// missingComparison reports the next token, which stands where an inequality is due.
func (p *parser) missingComparison() {
	switch t := p.peek(); {
	case t.is("=") && p.tokens[p.next+1].isInequality():
		p.fail(t, "the = of a comparison comes second", "write <= or >=")
	case t.isEquation() && p.name == "formula":
		p.fail(t, "if cannot test for equality", "compare with < <= > or >=; where a formula is 0/0 it means its limit, and needs no if")
	case t.is("!="):
		p.fail(t, "a condition cannot leave out single points", "leave a gap, as in abs(x-y) >= 0.01")
	case t.isEquation():
		p.fail(t, "a condition cannot be an equation",
			"solve it for one input and put that into the formula, or allow a band, as in abs(x+y-1) <= 0.01")
	case t.kind == endToken || t.isLogical() || t.is(")") || t.is(",") || t.is(";") || t.is(":"):
		p.fail(t, "a comparison is due", "write a condition with < <= > or >=, as in x+y <= 1")
	default:
		p.stray()
	}
}

// functionHints covers the functions that jump, and those whose meaning depends on the language.
var functionHints = map[string]string{
	"sqr":  "write x^2 for the square, or sqrt(x) for the root",
	"sinc": "write sin(x)/x, or sin(pi*x)/(pi*x) for that of NumPy and MATLAB",
	"lg":   "write log10(x) or log2(x), whichever you mean",
	"acot": "write atan(1/x) or pi/2-atan(x), which differ below 0",
	"sind": inDegrees, "cosd": inDegrees, "tand": inDegrees, "asind": inDegrees, "acosd": inDegrees, "atand": inDegrees,
	"piecewise": "write if(condition, a, b), and nest it for more pieces", "if": "write if(condition, a, b)", "step": forStep, "heaviside": forStep,
	"floor": jumps, "ceil": jumps, "round": jumps, "trunc": jumps,
	"mod": jumps, "fmod": jumps,
}

// missingTerm reports a symbol that stands where a term is due.
func (p *parser) missingTerm(t token) ID {
	cause := fmt.Sprintf("%q stands where a term is due", t.text)
	switch {
	case t.is("/") && strings.HasSuffix(p.text[:t.span.Start], "/"):
		return p.fail(t, "// is not an operator", "a comment starts with #; there is no floor division, since it jumps")
	case t.is("|") || t.is("||"):
		return p.fail(t, fmt.Sprintf("%q cannot stand here", t.text), forAbs)
	case t.is("["):
		return p.fail(t, cause, "group with round brackets, and separate outputs with ;")
	}
	return p.fail(t, cause, "put a number or a name before it")
}

// brokenNumber matches the rest of a number that the scanner has cut short: an exponent after a space, Fortran's
// exponent, C's suffix, a hexadecimal number, or digits after an underscore.
var brokenNumber = regexp.MustCompile(`^(\s*[eEdD]\s*[-+−]?\s*\d|[fFL]\b|_\d|x[\da-fA-F]{2})`)

// stray reports the next token, which follows a whole expression and cannot continue it.
func (p *parser) stray() {
	t, before := p.peek(), p.tokens[max(p.next-1, 0)]
	left, right := shorten(before.text), shorten(t.text)
	missing := fmt.Sprintf("an operator is missing between %s and %s", left, right)
	product := fmt.Sprintf("for a product, write %s*%s, in brackets if it is a divisor or an exponent", left, right)
	switch {
	case t.is(")"):
		p.fail(t, "this ) closes nothing", "remove it, or add a ( before it")
	case t.is(",") && p.name == "box":
		p.fail(t, "a comma cannot stand here", plainNumbers+", and "+boxExample)
	case t.is(","):
		p.fail(t, "a comma cannot stand here", "separate outputs with ; and "+plainNumbers)
	case t.kind == symbolToken && !t.is("(") && p.name == "box":
		p.fail(t, fmt.Sprintf("%q cannot stand here", t.text), boxExample)
	case symbolHints[t.text] != "":
		p.fail(t, fmt.Sprintf("%q cannot stand here", t.text), symbolHints[t.text])
	case t.is("="):
		p.fail(t, "only a plain name can stand before =", "give the right-hand side alone, or name a term as in t = x*y; sin(t)")
	case t.is(":"):
		p.fail(t, `":" cannot stand here`, "write a quotient with /, and give ranges in the box")
	case t.is("[") || t.is("]"):
		p.fail(t, fmt.Sprintf("%q cannot stand here", t.text), "square brackets hold only a whole number from 0 up, in a name such as x[1]")
	case t.kind == symbolToken && !t.is("("):
		p.fail(t, fmt.Sprintf("%q cannot stand here", t.text), "put brackets around the term before it")
	case strings.Contains(p.text[before.span.End:t.span.Start], "\n"):
		p.fail(t, "a new line starts with no operator", "add one, or end the line before it with ; to start another output")
	case before.kind == numberToken && t.kind == numberToken && before.span.End == t.span.Start:
		p.fail(t, "a number has two points", plainNumbers)
	case before.kind == numberToken && t.kind == numberToken:
		p.fail(t, fmt.Sprintf("a space parts %s and %s", left, right), "if they are one number, drop the space; if not, add an operator")
	case before.kind == numberToken && brokenNumber.MatchString(p.text[before.span.End:]):
		p.fail(t, missing, "write a number as 1500 or 1.5e-3, with no space or suffix, and a product with *")
	case functionHints[strings.ToLower(t.text)] != "" && !p.isTerm(t):
		p.fail(t, fmt.Sprintf("there is no operator or function %s", right), functionHints[strings.ToLower(t.text)])
	default:
		p.fail(t, missing, product)
	}
}

// unknownName reports a name that is neither a term nor a constant.
func (p *parser) unknownName(t token) ID {
	name := shorten(t.text)
	stem, _, indexed := strings.Cut(t.text, "[")
	_, isFunction := functionNamed(stem)
	switch {
	case isFunction && p.peek().is("^"):
		return p.fail(t, fmt.Sprintf("the function %s needs its argument before any power", name),
			fmt.Sprintf("write a square as %s(x)^2, and an inverse function by its own name, such as asin", name))
	case isFunction && (indexed || p.peek().is("[")):
		return p.fail(t, fmt.Sprintf("the function %s needs round brackets", stem),
			fmt.Sprintf("put its argument in them, as in %s(x)", stem))
	case isFunction:
		return p.fail(t, fmt.Sprintf("the function %s needs brackets", name),
			fmt.Sprintf("put all its argument in them, as in %s(x)", name))
	case t.library != "":
		return p.fail(t, fmt.Sprintf("there is no constant %s.%s", t.library, name), "write it with numbers, functions, pi and e")
	case p.name == "box":
		return p.fail(t, fmt.Sprintf("an end must be a finite constant, and %s is not one", name), "use numbers, pi and e")
	case p.peek().is("["):
		p.stray()
	}
	mend := fmt.Sprintf("add its range to the box, as in %s=0:1", name)
	if near := misspelled(t.text, slices.Sorted(maps.Keys(p.names))); near != "" {
		mend = fmt.Sprintf("write %s if you mean that, or %s", shorten(near), mend)
	} else if t.text == "E" {
		mend = "write e for Euler's number, or " + mend
	}
	return p.fail(t, fmt.Sprintf("%s is not in the box", name), mend)
}

var logWithBase = regexp.MustCompile(`^log_?[\d₀-₉]+$`)

func (p *parser) unknownFunction(t token) ID {
	name, lower := shorten(t.text), strings.ToLower(t.text)
	if p.isTerm(t) || t.isPi() || t.text == "e" {
		return p.fail(p.peek(), fmt.Sprintf("an operator is missing between %s and (", name),
			fmt.Sprintf("for a product, write %s*(", name))
	}
	known := slices.Concat(slices.Collect(maps.Keys(functions)), slices.Collect(maps.Keys(definitions)), []string{"if"})
	slices.Sort(known)
	mend := "write it out with the functions that there are: " + strings.Join(known, " ")
	switch near := misspelled(t.text, known); {
	case functionHints[lower] != "":
		mend = functionHints[lower]
	case logWithBase.MatchString(lower):
		mend = "write log(x, base)"
	case near != "":
		mend = fmt.Sprintf("write %s if you mean that", near)
	}
	return p.fail(t, fmt.Sprintf("there is no function %s", name), mend)
}

func (p *parser) wrongArguments(name token, f function, count int) ID {
	called := strings.ToLower(name.text)
	mend := fmt.Sprintf("it has only the form %s(%s)", called, f.usage)
	switch {
	case (called == "atan" || called == "arctan") && count == 2:
		mend = "for the angle of the point (x, y), write atan2(y, x)"
	case called == "ln" && count == 2:
		mend = "for another base, write log(x, base)"
	case count > f.most:
		mend += "; " + plainNumbers
	}
	if count == 1 {
		return p.fail(name, name.text+" cannot take 1 argument", mend)
	}
	return p.fail(name, fmt.Sprintf("%s cannot take %d arguments", name.text, count), mend)
}

var withoutPunctuation = strings.NewReplacer("_", "", "[", "", "]", "")

// misspelled returns a candidate that differs from word only in case, in punctuation or by a swap of two neighbouring
// letters, or else "". Any wider search would offer exp for exp3, relu for selu and x11 for x10.
func misspelled(word string, candidates []string) string {
	letters := func(name string) []rune { return []rune(withoutPunctuation.Replace(strings.ToLower(name))) }
	typed := letters(word)
	for _, candidate := range candidates {
		meant := letters(candidate)
		if len(meant) != len(typed) {
			continue
		}
		i := 0
		for i < len(meant) && meant[i] == typed[i] {
			i++
		}
		if len(meant) > 2 && i+1 < len(meant) && unicode.IsLetter(meant[i]) && unicode.IsLetter(meant[i+1]) {
			meant[i], meant[i+1] = meant[i+1], meant[i]
		}
		if slices.Equal(meant, typed) {
			return candidate
		}
	}
	return ""
}
