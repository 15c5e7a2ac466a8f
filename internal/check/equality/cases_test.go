package equality_test

import (
	"testing"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/equality"
	"github.com/epsnet/epsnet/internal/formula"
)

func TestProofsByCases(t *testing.T) {
	for text, want := range map[string]bool{ // two terms and a margin
		"if(a>b,a,b); max(a,b); a-b": true, "if(a>=b,b,a); min(a,b); 2*b-2*a": true, "sign(a)*a; abs(a); a": true,
		"sign(a-b)*(a^2-b^2); abs(a-b)*(a+b); a-b": true, "sign(p*a); sign(a); a": true, "if(a>0,max(a,-0.5),0); max(a,0); a": true,
		"if(a>0,b,0)+if(a<=0,b,0); b; a": true,

		"if(a>0,1,0); if(a>=0,1,0); a": false, "if(a>0,1,0); if(a>=0,1,0); -a": false, "sign(a)^2; 1; a": false, "sign(a); 1; a": false,
		"max(sign(a),0); 0; a": false, "min(sign(a),0); 0; a": false, "if(a>b,a,b); min(a,b); a-b": false, "abs(a); a; b": false,
		"sign(a*b); sign(a); a": false, "sign(-p*a); sign(a); a": false, "sign(a+0.25); sign(a); a": false,
		"if(a>0,max(a,0.5),0); max(a,0); a": false, "if(a<0,min(a,-0.5),0); min(a,0); a": false, "if(abs(a)>0,1,0); 1; b": false,
		"if(a>0,0,if(a<0,0,b+2)); 0; a": false, "if(a>0,0,a); 0; a": false, "if(a>0,sin(1),0); if(a>0,sin(1+1e-30),0); a": false,
		"abs(a*b); abs(a)*b; a": false, "if(a*b^2>0,1,0); if(a>0,1,0); a": false, "if(-a*b^2>0,1,0); if(a<0,1,0); a": false,
	} {
		p, err := formula.Parse(text, "a=-1:1,b=-1:1,p=1:2")
		if err != nil {
			t.Fatal(err)
		}
		if equality.ProvesByCases(p, enclose.BoxRanges(p, p.Graph), p.Outputs[0], p.Outputs[1], p.Outputs[2]) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}
