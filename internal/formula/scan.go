package formula

import (
	"regexp"
	"slices"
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

	library string // the np of np.sin
}

func (t token) isPi() bool { return t.kind == nameToken && strings.EqualFold(t.text, "pi") }

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

// typeset maps what a formula copied from a paper or a word processor holds to what it means.
var typeset = map[rune]string{
	'−': "-", '–': "-", '‐': "-", '‑': "-", '×': "*", '·': "*", '⋅': "*", '∗': "*", '÷': "/", '∕': "/",
	'（': "(", '）': ")", '，': ",", '；': ";", '：': ":", '＝': "=",
	'≤': "<=", '⩽': "<=", '≦': "<=", '≥': ">=", '⩾': ">=", '≧': ">=", '＜': "<", '＞': ">", '≠': "!=", '∧': "&&", '∨': "||", '¬': "~",
}

// digraphs maps each symbol of two characters to what it means.
var digraphs = map[string]string{
	"**": "^", "<=": "<=", ">=": ">=", "==": "==", "!=": "!=", "<>": "!=", "~=": "!=", "&&": "&&", "||": "||",
}

var superscripts = map[rune]byte{
	'⁰': '0', '¹': '1', '²': '2', '³': '3', '⁴': '4', '⁵': '5', '⁶': '6', '⁷': '7', '⁸': '8', '⁹': '9', '⁻': '-',
}

// hyphenated are the function names that hold a hyphen, which is otherwise a minus sign.
var hyphenated = []string{"leaky-relu(", "soft-clipping("}

func (s source) scan() ([]token, error) {
	var tokens []token
	for at := 0; at < len(s.text); {
		rest := s.text[at:]
		r, size := utf8.DecodeRuneInString(rest)
		emit := func(kind tokenKind, text string) {
			tokens = append(tokens, token{kind: kind, text: text, span: Span{at, at + size}})
		}
		switch {
		case unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B':
		case r == '#':
			size = strings.IndexAny(rest, "\r\n")
			if size < 0 {
				size = len(rest)
			}
		case isDigit(rest, 0) || r == '.' && isDigit(rest, 1):
			size = numberLength(rest)
			emit(numberToken, rest[:size])
		case r == 'π':
			emit(nameToken, "pi")
		case unicode.IsLetter(r) || r == '_':
			name := scanName(rest, at)
			tokens, size = append(tokens, name), name.span.End-at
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
		case len(rest) > 1 && digraphs[rest[:2]] != "":
			size = 2
			emit(symbolToken, digraphs[rest[:2]])
		case strings.ContainsRune("+-*/^()[],;=:<>&|!~", r):
			emit(symbolToken, string(r))
		case typeset[r] != "":
			emit(symbolToken, typeset[r])
		case r == utf8.RuneError:
			return nil, s.errorAt(at, "this is not UTF-8 text", "save it as UTF-8")
		default:
			return nil, s.foreignCharacter(at, r)
		}
		at += size
	}
	return append(tokens, token{kind: endToken, span: Span{len(s.text), len(s.text)}}), nil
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

// indices matches the end of a name such as x[0] or a[1][2]. They are part of the name, and nothing is an array.
var indices = regexp.MustCompile(`^(\[[0-9]+\])+`)

// scanName reads the name that starts s, with any library before it and any indices after it. s starts at the offset at.
func scanName(s string, at int) token {
	name := token{kind: nameToken}
	start, end := 0, nameLength(s)
	if slices.Contains(libraries, s[:end]) && strings.HasPrefix(s[end:], ".") && nameLength(s[end+1:]) > 0 && !isDigit(s, end+1) {
		name.library, start = s[:end], end+1
		end = start + nameLength(s[start:])
	}
	end += len(indices.FindString(s[end:]))
	name.text, name.span = s[start:end], Span{at, at + end}
	return name
}

// isPlainName reports whether an input or a term can have the token as its name.
func (t token) isPlainName() bool { return t.kind == nameToken && t.library == "" }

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
