(* Enclosures. Each operation of the library Interval is restated for plain reals, with Coq's values where it is undefined. *)
From Epsnet Require Export Statement.
Require Export Qreals Bool Lra Lia.
From Interval Require Import Xreal Interval Specific_bigint Specific_ops Float_full.
Open Scope R_scope.

Module F := SpecificFloat BigIntRadix2.
Module I := FloatIntervalFull F.

(* With more bits than the checker's 53, what passes there passes here. *)
Definition prec := F.PtoP 96.

Definition inside (x : R) (X : I.type) : Prop := contains (I.convert X) (Xreal x).
Infix "∈" := inside (at level 70).
Create HintDb enclose discriminated.
Global Hint Constants Opaque : enclose.

Lemma inside_eq x y X : y ∈ X -> x = y -> x ∈ X.
Proof. now intros H ->. Qed.

(* An enclosure of an undefined value holds every real. *)
Lemma inside_undefined x X : contains (I.convert X) Xnan -> x ∈ X.
Proof. unfold inside. now destruct (I.convert X). Qed.

Definition add := I.add prec.
Definition sub := I.sub prec.
Definition mul := I.mul prec.
Definition div := I.div prec.
Definition of_Z := I.fromZ prec.
Definition of_Q (q : Q) := div (of_Z (Qnum q)) (of_Z (Zpos (Qden q))).
Definition one := of_Z 1.

Lemma add_in x y X Y : x ∈ X -> y ∈ Y -> x + y ∈ add X Y.
Proof. apply (I.add_correct prec X Y (Xreal x) (Xreal y)). Qed.
Lemma sub_in x y X Y : x ∈ X -> y ∈ Y -> x - y ∈ sub X Y.
Proof. apply (I.sub_correct prec X Y (Xreal x) (Xreal y)). Qed.
Lemma mul_in x y X Y : x ∈ X -> y ∈ Y -> x * y ∈ mul X Y.
Proof. apply (I.mul_correct prec X Y (Xreal x) (Xreal y)). Qed.
Lemma neg_in x X : x ∈ X -> - x ∈ I.neg X.
Proof. apply (I.neg_correct X (Xreal x)). Qed.
Lemma abs_in x X : x ∈ X -> Rabs x ∈ I.abs X.
Proof. apply (I.abs_correct X (Xreal x)). Qed.
Lemma sqr_in x X : x ∈ X -> x * x ∈ I.sqr prec X.
Proof. apply (I.sqr_correct prec X (Xreal x)). Qed.

Lemma div_in x y X Y : x ∈ X -> y ∈ Y -> x / y ∈ div X Y.
Proof.
  intros Hx Hy. generalize (I.div_correct prec X Y _ _ Hx Hy). unfold Xdiv, Xdiv'.
  destruct (is_zero y); [apply inside_undefined | trivial].
Qed.

Lemma of_Z_in n : IZR n ∈ of_Z n.
Proof. apply I.fromZ_correct. Qed.
Lemma of_Q_in q : Q2R q ∈ of_Q q.
Proof. apply div_in; apply of_Z_in. Qed.
Lemma one_in : 1 ∈ one.
Proof. apply of_Z_in. Qed.
Lemma zero_in : 0 ∈ I.zero.
Proof. unfold inside. rewrite I.zero_correct. simpl. lra. Qed.
Lemma whole_in x : x ∈ I.whole.
Proof. apply I.whole_correct. Qed.
Lemma meet_in x X Y : x ∈ X -> x ∈ Y -> x ∈ I.meet X Y.
Proof. apply I.meet_correct. Qed.
Lemma subset_in x X Y : I.subset X Y = true -> x ∈ X -> x ∈ Y.
Proof. intros S H. exact (I.subset_correct X Y _ H S). Qed.
Lemma not_empty_in x X : x ∈ X -> I.is_empty X = false.
Proof. intros H. apply not_true_is_false. exact (I.is_empty_correct X _ H). Qed.
Lemma below_in x y X : y ∈ X -> x <= y -> x ∈ I.lower_extent X.
Proof. apply I.lower_extent_correct. Qed.
Lemma above_in x y X : y ∈ X -> y <= x -> x ∈ I.upper_extent X.
Proof. apply I.upper_extent_correct. Qed.

Lemma bisect_in x X : x ∈ X -> x ∈ fst (I.bisect X) \/ x ∈ snd (I.bisect X).
Proof. apply I.bisect_correct. Qed.

Lemma convex_in x y z X : x ∈ X -> y ∈ X -> x <= z <= y \/ y <= z <= x -> z ∈ X.
Proof. unfold inside. destruct (I.convert X) as [|[|l] [|u]]; simpl; lra. Qed.

Definition hull X Y := if I.is_empty X then Y else if I.is_empty Y then X else I.join X Y.

Lemma hull_in x X Y : x ∈ X \/ x ∈ Y -> x ∈ hull X Y.
Proof.
  unfold hull. intros [H|H]; rewrite (not_empty_in _ _ H); destruct I.is_empty; trivial; apply I.join_correct; auto.
Qed.

Definition hull_of {A} (f : A -> I.type) := fold_right (fun a => hull (f a)) I.empty.

Lemma hull_of_in {A} x (f : A -> I.type) a l : In a l -> x ∈ f a -> x ∈ hull_of f l.
Proof. intros Ha H. induction l; [easy|]. apply hull_in. destruct Ha as [->|Ha]; auto. Qed.

(* A float, as a real and as an interval. *)
Definition real_of (c : F.type) : R := proj_val (F.toX c).
Lemma point_in c : real_of c ∈ I.singleton c.
Proof. apply I.singleton_correct. Qed.

Definition middle X := I.singleton (I.midpoint X).
Definition middle_value X := real_of (I.midpoint X).
Lemma middle_in X : middle_value X ∈ middle X.
Proof. apply point_in. Qed.

(* The upper end, if there is one. *)
Definition top X := let U := I.singleton (I.upper X) in if I.subset U (I.upper_complement X) then Some U else None.

Lemma top_in x X U : top X = Some U -> x ∈ X -> exists u, u ∈ U /\ x <= u.
Proof.
  unfold top. destruct I.subset eqn:S; [|easy]. intros [= <-] H. exists (real_of (I.upper X)). split; [apply point_in|].
  apply (I.upper_complement_correct X); [exact H | exact (subset_in _ _ _ S (point_in _))].
Qed.

Definition at_least_0 := I.upper_extent I.zero.
Definition at_most_0 := I.lower_extent I.zero.
Lemma at_least_0_in x : 0 <= x -> x ∈ at_least_0.
Proof. apply above_in, zero_in. Qed.
Lemma at_most_0_in x : x <= 0 -> x ∈ at_most_0.
Proof. apply below_in, zero_in. Qed.

Definition nonnegative X := match I.sign_large X with Xgt | Xeq => true | _ => false end.
Definition nonpositive X := match I.sign_large X with Xlt | Xeq => true | _ => false end.
Definition is_positive X := match I.sign_strict X with Xgt => true | _ => false end.
Definition nonzero X := match I.sign_strict X with Xgt | Xlt => true | _ => false end.

Lemma nonnegative_in x X : nonnegative X = true -> x ∈ X -> 0 <= x.
Proof.
  unfold nonnegative. generalize (I.sign_large_correct X).
  destruct I.sign_large; try easy; intros S _ H; apply S in H; [injection H; lra | apply H].
Qed.
Lemma nonpositive_in x X : nonpositive X = true -> x ∈ X -> x <= 0.
Proof.
  unfold nonpositive. generalize (I.sign_large_correct X).
  destruct I.sign_large; try easy; intros S _ H; apply S in H; [injection H; lra | apply H].
Qed.
Lemma positive_in x X : is_positive X = true -> x ∈ X -> 0 < x.
Proof.
  unfold is_positive. generalize (I.sign_strict_correct X). destruct I.sign_strict; try easy. intros S _ H. apply (S _ H).
Qed.
Lemma nonzero_in x X : nonzero X = true -> x ∈ X -> x <> 0.
Proof.
  unfold nonzero. generalize (I.sign_strict_correct X).
  destruct I.sign_strict; try easy; intros S _ H; destruct (S _ H) as [_ L]; simpl in L; lra.
Qed.

Definition maximum X Y := I.meet (hull X Y) (I.meet (I.upper_extent X) (I.upper_extent Y)).

Lemma maximum_in x y X Y : x ∈ X -> y ∈ Y -> Rmax x y ∈ maximum X Y.
Proof.
  intros Hx Hy. repeat apply meet_in.
  - apply Rmax_case; apply hull_in; auto.
  - apply (above_in _ x), Rmax_l; trivial.
  - apply (above_in _ y), Rmax_r; trivial.
Qed.

Lemma sqrt_in x X : x ∈ X -> sqrt x ∈ I.sqrt prec X.
Proof. apply (I.sqrt_correct prec X (Xreal x)). Qed.

Lemma whole_power_in x X n : x ∈ X -> powerRZ x n ∈ I.power_int prec X n.
Proof.
  intros H. generalize (I.power_int_correct prec n X _ H). unfold Xpower_int, Xpower_int', Xbind.
  destruct n; trivial. destruct (is_zero x); [apply inside_undefined | trivial].
Qed.

Lemma pi_in : PI ∈ I.pi prec.
Proof. apply I.pi_correct. Qed.

Global Opaque inside add sub mul div of_Z of_Q one hull middle maximum at_least_0 at_most_0.
Global Hint Resolve add_in sub_in mul_in div_in neg_in abs_in of_Z_in of_Q_in one_in zero_in whole_in meet_in middle_in
  at_least_0_in at_most_0_in maximum_in whole_power_in sqrt_in pi_in : enclose.

(* Follows the shape of the interval expression, so that no enclosure is ever unfolded. *)
Ltac enclose :=
  repeat match goal with
  | |- _ ∈ add _ _ => apply add_in | |- _ ∈ sub _ _ => apply sub_in
  | |- _ ∈ mul _ _ => apply mul_in | |- _ ∈ div _ _ => apply div_in
  | |- _ ∈ I.neg _ => apply neg_in | |- _ ∈ I.abs _ => apply abs_in | |- _ ∈ I.meet _ _ => apply meet_in
  | |- _ ∈ I.whole => apply whole_in | |- _ ∈ I.zero => exact zero_in | |- _ ∈ one => exact one_in
  | |- _ ∈ of_Z _ => apply of_Z_in | |- _ ∈ of_Q _ => apply of_Q_in | |- _ ∈ middle _ => apply middle_in
  | H : _ ∈ ?X |- _ ∈ ?Y => constr_eq X Y; exact H
  end; auto with enclose nocore.

(* Splits the hypotheses that a conjunction of tests has passed. *)
Ltac passed := repeat match goal with H : _ && _ = true |- _ => apply andb_prop in H; destruct H end.
