package table

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func readAll(text string, opts Options) (values []float64, err error) {
	r, err := NewReader(strings.NewReader(text), opts)
	if err != nil {
		return nil, err
	}
	for r.Next() {
		for _, column := range r.Wanted {
			x, err := r.Number(column)
			if err != nil {
				return nil, err
			}
			values = append(values, x)
		}
	}
	return values, r.Err()
}

func TestFilesAsSavedReadAlike(t *testing.T) {
	const clean = "mass_kg,y\n1.5,-2\n1234.25,4e-3\n"
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":           clean,
		"byte order":      "\ufeff" + clean,
		"utf-16":          utf16,
		"crlf":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"cr":              strings.ReplaceAll(clean, "\n", "\r"),
		"tabs":            strings.ReplaceAll(clean, ",", "\t"),
		"no last line":    strings.TrimSpace(clean),
		"semicolons":      "mass_kg;y\n1,5;-2\n1234,25;4E-03\n",
		"thousands":       "mass_kg;y\n1,5;−2\n1.234,25;0,004\n",
		"quoted commas":   "mass_kg,y\n\"1,5\",-2\n\"1 234,25\",\"0,004\"\n",
		"title":           "Trial \"A\", y only\ny,\n\n" + clean,
		"excel's hint":    "sep=;\nmass_kg;y\n1.5;-2\n1234.25;0.004\n",
		"blank rows":      "\n,\nmass_kg,y\n\n1.5,-2\n , \n1234.25,4e-3\n,\n",
		"names":           " Y , note, Mass KG \n-2, \"a, b\", 1.5\n.004,\"two\nlines\",\"1,234.25\"\n",
		"savetxt":         "# " + clean,
		"savetxt, spaces": "# Trial 1\n# mass_kg y\n1.5e+00 -2.0e+00\n1.23425e+03 4.0e-03\n",
		"aligned":         "  mass_kg      y\n      1.5     -2 \n  1234.25  0.004\n",
		"comment":         "#mass_kg,y\n" + clean,
		"spaced title":    "mass_kg and y\nin trial A\n" + clean,
		"trailing comma":  "mass_kg,y,\n1.5,-2\n1234.25,4e-3,,\n",
	} {
		values, err := readAll(text, Options{Wanted: []string{"mass_kg", "y"}})
		if got := fmt.Sprint(values); err != nil || got != "[1.5 -2 1234.25 0.004]" {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "no header",
		"PK\x03\x04\x00":          "not a text table",
		"a,b\n1,2\n":              `no column is named "x", "y": the header (line 1) has "a", "b"`,
		"Title\nx,b\n1,2\n":       `no column is named "y": the header (line 2)`,
		"x,y,x\n1,2,3\n":          "columns 1 and 3 are both named",
		"T\n\nx,y\n1,2\n3\n":      `line 5, column "y": the row ends after 1 of 2`,
		"x,y\n1,5,2,5\n":          "line 2, column 3: the row has 4 cells",
		"x,y\n1,\n":               `line 2, column "y": the cell is empty`,
		"x,y\n1,inf\n":            `"inf" is not a finite number`,
		"x,y\n1,1e999\n":          `"1e999" is not a finite number`,
		"x,y\n1,0x10\n":           `"0x10" is not a finite number`,
		"x,y\n1,1_000\n":          `"1_000" is not a finite number`,
		"x,y\n1,\"2\n3,4\n":       "line 2: a quotation mark",
		"x;y\n1.234;2\n":          "could be 1.234 or 1234",
		"x,y\n\"1,234\",2\n":      "could be 1234 or 1.234",
		"x;y\n0.5;0,5\n1,234;1\n": `line 3, column "x": "1,234" could be`,
	} {
		if _, err := readAll(text, Options{Wanted: []string{"x", "y"}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestEmptyRowsAreCounted(t *testing.T) {
	for text, want := range map[string][2]int{
		"x\n1\n\"\"\n3\n": {1, 3}, "x\n1\n\n\n3\n\n": {2, 3}, "T\n\nx,y\n1,2\n,\n3,4\n,\n": {2, 5},
		"x,y\r\n1,\"a\r\n\r\nb\"\r\n\r\n3,4": {1, 5}, "x,y\n1,\"a\n\"\n3,4\n\n": {0, 0},
	} {
		r, err := NewReader(strings.NewReader(text), Options{Wanted: []string{"x"}})
		if err != nil {
			t.Fatal(err)
		}
		for r.Next() {
		}
		if rows, line := r.EmptyRows(); rows != want[0] || rows > 0 && line != want[1] {
			t.Errorf("%q: %d rows from line %d, want %v", text, rows, line, want)
		}
	}
}

func TestNamesThatOwnTheCommentMark(t *testing.T) {
	for header, want := range map[string]string{"# x,y": "x", "#,y": "#", "# of rooms,y": "# of rooms", "#y,y": "#y"} {
		r, err := NewReader(strings.NewReader(header+"\n1,2\n"), Options{Wanted: []string{"y"}})
		if err != nil || r.Header[0] != want || r.Wanted[0] != 1 {
			t.Errorf("%s: got %+v, %v", header, r, err)
		}
	}
}

func TestDoubtfulNumbers(t *testing.T) {
	for _, c := range []struct {
		text string
		mark Mark
		want float64
	}{
		{"x;y\n1,234;2\n", 0, 1.234},
		{"x;y\n1.234;2,5\n", 0, 1234},
		{"x;y\n1.234;2.5\n", 0, 1.234},
		{"x;y\n1.234;2\n", Point, 1.234},
		{"x;y\n1.234;2\n", Comma, 1234},
		{"x\n1.234\n", 0, 1.234},
		{"x\n1,5\n", 0, 1.5},
		{"X,x\n1,2\n", 0, 2},
	} {
		if values, err := readAll(c.text, Options{Wanted: []string{"x"}, Decimal: c.mark}); err != nil || values[0] != c.want {
			t.Errorf("%q with mark %q: got %v, %v, want %v", c.text, c.mark, values, err, c.want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, "1,2\n"), nil }

func TestReaderStreams(t *testing.T) {
	r, err := NewReader(io.MultiReader(strings.NewReader("x,y\n"), endless{}), Options{Wanted: []string{"y"}})
	if err != nil {
		t.Fatal(err)
	}
	for line := 2; line < headBytes/2; line++ {
		if !r.Next() || r.Line() != line || r.Text(1) != "2" {
			t.Fatalf("line %d: got %q on line %d, %v", line, r.Text(1), r.Line(), r.Err())
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{"=1+1": "'=1+1", "@a": "'@a", "-a": "'-a", "\t+b": "'\t+b", "-1": "-1", "+1": "+1", "yes": "yes", "": ""} {
		if got := TextCell(text); got != want {
			t.Errorf("TextCell(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add("x,y\n1,2\n", 0.1)
	f.Add("\xff\xfex\x00;\x00", -1e300)
	f.Add("T\r\"x\";y\r1.234,5;\"\r", 1.234)
	f.Fuzz(func(t *testing.T, text string, x float64) {
		values, _ := readAll(text, Options{Wanted: []string{"x"}})
		for _, v := range append(values, x) {
			if back, err := readAll("x\n"+NumberCell(v), Options{Wanted: []string{"x"}}); v-v == 0 && (err != nil || back[0] != v) {
				t.Errorf("%v read back as %v, %v", v, back, err)
			}
		}
	})
}
