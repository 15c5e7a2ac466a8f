package dataset

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/model"
)

const messy = `,size,colour,batch,name,y
0,1,red,7,Ann,yes
1,,Blue,7,Bob,No
2,3,RED,7,Cy,Yes
3,9,green,8,Di,
4,5,blue,7,Ed,no
`

func TestNothingIsDroppedInSilence(t *testing.T) {
	s, err := Read(strings.NewReader(messy), Options{Target: "Y", Ignore: []string{"name"}})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(s.Schema.Task, s.Schema.Labels, s.Schema.InputNames(), s.X, s.Y)
	if want := "classification[No yes] [size colour=Blue colour=red] [1 0 1 3 1 0 3 0 1 5 1 0] [1 -1 1 -1]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	notes := strings.Join(s.Notes, "\n")
	for _, want := range []string{
		`1 row in which column "y" is empty (first on line 5)`, "column 1, which has no name", "median, 3 (first on line 3)",
		`read "RED" as "red"`, `column "batch", which is constant`,
	} {
		if !strings.Contains(notes, want) {
			t.Errorf("the notes lack %s:\n%s", want, notes)
		}
	}

	test, err := ReadLike(strings.NewReader("y;Colour;size\nNO;BLUE;7,5\nyes;pink;NA\n"), "test", 0, &s.Schema)
	if err != nil || fmt.Sprint(test.X, test.Y) != "[7.5 1 0 3 0 0] [-1 1]" || len(test.Notes) != 5 {
		t.Errorf("the test table gave %+v, %v", test, err)
	}
	if _, err := ReadLike(strings.NewReader("y,colour,size\nmaybe,red,1\n"), "test", 0, &s.Schema); err == nil {
		t.Error("an unknown label was accepted")
	}
}

func TestTargets(t *testing.T) {
	for cells, want := range map[string]string{
		"10 9 10.0":         "[9 10] [1 -1 1]",
		"+1 -1 NA 1":        "[-1 +1] [1 -1 1]",
		"some none none":    "[none some] [1 -1 -1]",
		"TRUE FALSE ? true": "[FALSE TRUE] [1 -1 1]",
		"c a NA b a":        "[a b c] [2 0 1 0]",
		"mild none severe":  "[mild none severe] [0 1 2]",
		"1 2.5 NA 4":        "[] [1 2.5 4]",
	} {
		text := "x,y\n"
		for i, cell := range strings.Fields(cells) {
			text += fmt.Sprintf("%d,%s\n", i, cell)
		}
		if s, err := Read(strings.NewReader(text), Options{Target: "y"}); err != nil || fmt.Sprint(s.Schema.Labels, s.Y) != want {
			t.Errorf("%s: got %+v, %v, want %s", cells, s, err, want)
		}
	}
}

// spelledTable has 20 rows for each cell of the column g, whose target is the cell's effect plus a little noise.
func spelledTable(cells []string, effects []int) *strings.Reader {
	text := "x,g,y\n"
	for row := range 20 * len(cells) {
		text += fmt.Sprintf("%d,%s,%d.%d\n", row, cells[row%len(cells)], effects[row%len(cells)], row/len(cells)%7)
	}
	return strings.NewReader(text)
}

func TestSpellingsStayApartWhereTheDataTellThemApart(t *testing.T) {
	for _, c := range []struct {
		cells      string
		effects    []int
		named      []string
		want, note string
	}{
		{"AA Aa aa", []int{0, 0, 0}, nil, "[AA Aa aa]", ""},
		{"AA Aa NA", []int{0, 0, 0}, nil, "[AA Aa NA]", ""},
		{"mW MW kW KW", []int{0, 9, 3, 3}, nil, "[kW MW mW]", `read "KW" as "kW"`},
		{"red Red RED blue", []int{1, 1, 1, 2}, nil, "[blue red]", `read "Red", "RED" as "red"`},
		{"red Red blue", []int{1, 1, 2}, []string{"g"}, "[blue Red red]", ""},
		{"1.1 1.10 2 2.0", []int{0, 5, 2, 2}, []string{"g"}, "[1.1 1.10 2]", `read "2.0" as "2"`},
		{"\u00e9 e\u0301 a", []int{0, 5, 2}, []string{"g"}, "[a \u00e9]", ""},
	} {
		s, err := Read(spelledTable(strings.Fields(c.cells), c.effects), Options{Target: "y", Categories: c.named})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(s.Schema.Columns[1].Categories); got != c.want || !strings.Contains(strings.Join(s.Notes, "\n"), c.note) {
			t.Errorf("%s: got %s, want %s; notes %q", c.cells, got, c.want, s.Notes)
		}
		again, err := ReadLike(spelledTable(strings.Fields(c.cells), c.effects), "test", 0, &s.Schema)
		if err != nil || !slices.Equal(again.X, s.X) {
			t.Errorf("%s: the same rows are encoded otherwise after training: %v", c.cells, err)
		}
	}
	s, err := Read(strings.NewReader("x,y\n1,a\n2,A\n"), Options{Target: "y", Categories: []string{"y"}})
	if err != nil || fmt.Sprint(s.Schema.Labels, s.Y) != "[A a] [1 -1]" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestTotalsAreNoticed(t *testing.T) {
	s, err := Read(strings.NewReader("x,y\n1st,1.5\n2nd,2\n1st,4\n,7.5\n"), Options{Target: "y"})
	if err != nil || !strings.Contains(strings.Join(s.Notes, "\n"), "row of totals") {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		text string
		task model.Task
		want string
	}{
		{"x,y\n", "", "no rows"},
		{"x,y\n1,a\n2,A\n", "", "only one class"},
		{"x,y\n1,a\n2,b\n", model.Regression, "which regression needs"},
		{"x,y\n1,1\n2,2\n3,x3\n", "", `line 4, column "y": "x3" is not a finite number`},
		{"x,y\n1,1\n2,2\n3o,3\n", "", `line 4, column "x": "3o" is not a finite number`},
		{"x,y\n1%,1\n2%,2\n2%,3\n", "", "has a unit"},
		{"x,y\n1 kg,1\n2 kg,2\n3.5 kg,3\n4 kg,4\n5 kg,5\n", "", `line 2, column "x": "1 kg" has a unit`},
		{"x,y\n1,1\n1,2\n", "", "no column to predict from"},
		{"x,x,y\n1,2,1\n2,1,2\n", "", "both named"},
		{"x,y\nd\xe9j\xe0,1\nb,2\n", "", "not in UTF-8"},
	} {
		if _, err := Read(strings.NewReader(c.text), Options{Target: "y", Task: c.task}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(messy)
	f.Add("a;y\n1,5;2\n;3\nx;4\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Read(strings.NewReader(text), Options{Target: "y"})
		if err == nil && len(s.X) != len(s.Y)*len(s.Schema.InputNames()) {
			t.Errorf("%d values for %d rows of %q", len(s.X), len(s.Y), s.Schema.InputNames())
		}
	})
}
