package formula

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	endToken tokenKind = iota
	numberToken
	nameToken
	symbolToken
)

type token struct {
	kind tokenKind
	text string // a symbol is given in its ASCII spelling
	span Span
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

// typeset maps what a formula copied from a paper or a word processor holds to what it means.
var typeset = map[rune]string{
	'−': "-", '–': "-", '‐': "-", '‑': "-", '×': "*", '·': "*", '⋅': "*", '∗': "*", '÷': "/", '∕': "/",
	'（': "(", '）': ")", '，': ",", '；': ";", '：': ":", '＝': "=",
}

var superscripts = map[rune]byte{
	'⁰': '0', '¹': '1', '²': '2', '³': '3', '⁴': '4', '⁵': '5', '⁶': '6', '⁷': '7', '⁸': '8', '⁹': '9', '⁻': '-',
}

// mends says what to write in place of a character that other languages use.
var mends = map[rune]string{
	'|': "write abs(x) for |x|", '[': "use round brackets; a range is written x=0:1", '{': "use round brackets",
	']': "use round brackets", '}': "use round brackets", '√': "write sqrt(x)", '\\': "write plain text such as sin(x)/2, not LaTeX",
	'<': "there are no comparisons; use min, max or abs", '>': "there are no comparisons; use min, max or abs",
	'%': "write a percentage as a fraction, such as 0.05", '.': "write * / and ^ without a dot, and a range as x=0:1",
	'\'': "remove the quote; derivatives are not supported", '"': "remove the quote",
}

// hyphenated are the function names that hold a hyphen, which is otherwise a minus sign.
var hyphenated = []string{"leaky-relu(", "soft-clipping("}

func (s source) scan() ([]token, error) {
	var tokens []token
	for at := 0; at < len(s.text); {
		rest := s.text[at:]
		r, size := utf8.DecodeRuneInString(rest)
		emit := func(kind tokenKind, text string) { tokens = append(tokens, token{kind, text, Span{at, at + size}}) }
		switch {
		case unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B':
		case r == '#':
			if size = strings.IndexAny(rest, "\r\n"); size < 0 {
				size = len(rest)
			}
		case isDigit(rest, 0) || r == '.' && isDigit(rest, 1):
			size = numberLength(rest)
			emit(numberToken, rest[:size])
		case r == 'π':
			emit(nameToken, "pi")
		case unicode.IsLetter(r) || r == '_':
			size = nameLength(rest)
			emit(nameToken, rest[:size])
		case superscripts[r] != 0:
			var exponent []byte
			size = 0
			for _, r := range rest {
				if superscripts[r] == 0 {
					break
				}
				exponent, size = append(exponent, superscripts[r]), size+utf8.RuneLen(r)
			}
			emit(symbolToken, "^")
			emit(numberToken, string(exponent))
		case strings.HasPrefix(rest, "**"):
			size = 2
			emit(symbolToken, "^")
		case strings.ContainsRune("+-*/^(),;=:", r):
			emit(symbolToken, string(r))
		case typeset[r] != "":
			emit(symbolToken, typeset[r])
		case r == utf8.RuneError:
			return nil, s.errorAt(at, "this is not UTF-8 text", "save it as UTF-8")
		case mends[r] != "":
			return nil, s.errorAt(at, fmt.Sprintf("%q cannot stand here", r), mends[r])
		default:
			return nil, s.errorAt(at, fmt.Sprintf("%q is not part of the language", r), "use numbers, names, + - * / ^ and round brackets")
		}
		at += size
	}
	return append(tokens, token{endToken, "", Span{len(s.text), len(s.text)}}), nil
}

func isDigit(s string, i int) bool { return i < len(s) && '0' <= s[i] && s[i] <= '9' }

func numberLength(s string) int {
	n := 0
	digits := func() {
		for isDigit(s, n) {
			n++
		}
	}
	digits()
	if strings.HasPrefix(s[n:], ".") && !strings.HasPrefix(s[n:], "..") {
		n++
		digits()
	}
	for _, mark := range []string{"e", "e+", "e-", "e−"} {
		if end := n + len(mark); isDigit(s, end) && strings.EqualFold(s[n:end], mark) {
			n = end
			digits()
			break
		}
	}
	return n
}

func nameLength(s string) int {
	for _, name := range hyphenated {
		if len(s) >= len(name) && strings.EqualFold(s[:len(name)], name) {
			return len(name) - 1
		}
	}
	end := strings.IndexFunc(s, func(r rune) bool {
		subscript := '₀' <= r && r <= '₉'
		return r == 'π' || !(unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || subscript)
	})
	if end < 0 {
		return len(s)
	}
	return end
}
