package native

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// errSyntax marks text that is not JSON at all, as against JSON of another shape.
var errSyntax = errors.New("the JSON is damaged")

var errForeign = fmt.Errorf(`this is not an epsnet network: it lacks "format": %q`, formatName)

// unmarshal refuses unknown fields, because a misspelt one would silently stand for zero.
func unmarshal[T file | header](text []byte, into *T) error {
	found := survey(text)
	if err := found.checkLimits(); err != nil && found.hasFormat {
		return err
	} else if err != nil {
		return errForeign
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%w at line %d: %w", errSyntax, line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: the field %q cannot hold a %.40s",
			line(wrong.Offset), strings.TrimPrefix(wrong.Field, "header."), wrong.Value)
	}
	switch end := decoder.InputOffset(); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: it ends too early, so the file is truncated; copy or make it again", errSyntax)
	case err != nil:
		return fmt.Errorf("%.200s; correct it, or make the file again", strings.TrimPrefix(err.Error(), "json: "))
	case len(bytes.TrimSpace(text[end:])) > 0:
		return fmt.Errorf("%w: more text follows the network, which ends at line %d", errSyntax, line(end))
	}
	if found.ambiguous != nil {
		return fmt.Errorf("line %d: the field %.40q is given twice, or is not in plain lower case",
			line(int64(found.ambiguousAt)), found.ambiguous)
	}
	return nil
}
