Require Export QArith Reals List.
From Coquelicot Require RInt.
Export ListNotations.
Open Scope R_scope.

(* A formula is a term. A point gives each input a value; inputs are counted from 0. Q is the type of exact fractions. *)
Inductive function := Exp | Ln | Sin | Cos | Atan | Erf.
Inductive term :=
| Input (k : nat) | Number (q : Q) | Pi
| Neg (a : term) | Add (a b : term) | Sub (a b : term) | Mul (a b : term) | Div (a b : term)
| WholePower (a : term) (n : Z) | Pow (a b : term) | Cbrt (a : term) | Abs (a : term) | Max (a b : term)
| Apply (f : function) (a : term) | IfPositive (m a b : term).

Definition integral : (R -> R) -> R -> R -> R := @RInt.RInt Hierarchy.R_CompleteNormedModule.
Definition erf (x : R) : R := 2 / sqrt PI * integral (fun t => exp (- (t * t))) 0 x.
Definition function_value (f : function) : R -> R :=
  match f with Exp => exp | Ln => ln | Sin => sin | Cos => cos | Atan => atan | Erf => erf end.
Definition abs_power (x e : R) : R := if Req_EM_T x 0 then 0 else Rpower (Rabs x) e.

Fixpoint value (point : nat -> R) (t : term) : R :=
  let v := value point in
  match t with
  | Input k => point k | Number q => Q2R q | Pi => PI
  | Neg a => - v a | Add a b => v a + v b | Sub a b => v a - v b | Mul a b => v a * v b | Div a b => v a / v b
  | WholePower a n => powerRZ (v a) n
  | Pow a b => abs_power (v a) (v b)
  | Cbrt a => (if Rlt_dec (v a) 0 then -1 else 1) * abs_power (v a) (Q2R (1 # 3))
  | Abs a => Rabs (v a) | Max a b => Rmax (v a) (v b)
  | Apply f a => function_value f (v a)
  | IfPositive m a b => if Rlt_dec 0 (v m) then v a else v b
  end.

(* Coq gives 1/0 and ln (-1) a value, so the claim also says that nothing of the kind is used. *)
Fixpoint defined (point : nat -> R) (t : term) : Prop :=
  let v := value point in let d := defined point in
  match t with
  | Input _ | Number _ | Pi => True
  | Div a b => d a /\ d b /\ v b <> 0
  | WholePower a n => d a /\ ((n < 0)%Z -> v a <> 0)
  | Pow a b => d a /\ d b /\ (0 < v a \/ v a = 0 /\ 0 < v b)
  | Apply f a => d a /\ (f = Ln -> 0 < v a)
  | Neg a | Cbrt a | Abs a => d a
  | Add a b | Sub a b | Mul a b | Max a b => d a /\ d b
  | IfPositive m a b => d m /\ (0 < v m -> d a) /\ (v m <= 0 -> d b)
  end.

Inductive condition := AtMost (a b : term) | And (c d : condition) | Or (c d : condition).
Fixpoint holds (point : nat -> R) (c : condition) : Prop :=
  match c with
  | AtMost a b => value point a <= value point b
  | And c d => holds point c /\ holds point d
  | Or c d => holds point c \/ holds point d
  end.

(* A neuron has a bias, and weights on numbered values of the layer before. An activation is a term in one input. *)
Inductive weight := Weight (from : nat) (w : Q).
Inductive neuron := Neuron (bias : Q) (weights : list weight).
Inductive layer := Layer (activation : term) (neurons : list neuron).

Definition weighted_sum (values : nat -> R) '(Neuron bias weights) : R :=
  fold_right (fun '(Weight from w) sum => Q2R w * values from + sum) (Q2R bias) weights.
Definition through (values : nat -> R) '(Layer activation neurons) : nat -> R :=
  fun k => nth k (map (fun n => value (fun _ => weighted_sum values n) activation) neurons) 0.
Definition output (network : list layer) (point : nat -> R) : nat -> R := fold_left through network point.

Coercion Number : Q >-> term.
Coercion Apply : function >-> Funclass.
Declare Scope term_scope.
Notation "- a" := (Neg a) : term_scope.
Infix "+" := Add : term_scope.     Infix "-" := Sub : term_scope.
Infix "*" := Mul : term_scope.     Infix "/" := Div : term_scope.
Infix "^" := WholePower : term_scope.
Infix "<=" := AtMost : term_scope.
