(* Enclosures of the statement's functions. Interval has all but erf. *)
From Epsnet Require Export Enclosure.
From Coquelicot Require Hierarchy Continuity Derive AutoDerive RInt_analysis.

(* Interval takes time in proportion to the gap between the exponents of two floats that it adds. So exp is followed only a little
   further than a float64 can. *)
Definition exp_reach := 750%Z.
Definition exp_tiny := hull I.zero (I.exp prec (of_Z (- exp_reach))).
Definition exp_huge := I.upper_extent (I.exp prec (of_Z exp_reach)).

Definition enclose_exp X :=
  let part Y (f : I.type -> I.type) := let Z := I.meet X Y in if I.is_empty Z then I.empty else f Z in
  let (low, high) := (of_Z (- exp_reach), of_Z exp_reach) in
  hull (part (hull low high) (I.exp prec))
       (hull (part (I.lower_extent low) (fun _ => exp_tiny)) (part (I.upper_extent high) (fun _ => exp_huge))).

Lemma exp_in x X : x ∈ X -> exp x ∈ enclose_exp X.
Proof.
  intros H. assert (Plain : forall x X, x ∈ X -> exp x ∈ I.exp prec X) by (intros y Y; apply (I.exp_correct prec Y (Xreal.Xreal y))).
  unfold enclose_exp, exp_tiny, exp_huge. generalize (- exp_reach)%Z. intros low. generalize exp_reach. intros high. apply hull_in.
  destruct (Rle_dec x (IZR low)) as [L|]; [|destruct (Rle_dec (IZR high) x) as [L|]].
  - right. apply hull_in. left. rewrite (not_empty_in x) by exact (meet_in _ _ _ H (below_in _ _ _ (of_Z_in _) L)).
    apply (convex_in 0 (exp (IZR low))); [apply hull_in; left; apply zero_in | apply hull_in; right; apply Plain, of_Z_in | left].
    split; [apply Rlt_le, exp_pos | now apply Raux.exp_le].
  - right. apply hull_in. right. rewrite (not_empty_in x) by exact (meet_in _ _ _ H (above_in _ _ _ (of_Z_in _) L)).
    exact (above_in _ _ _ (Plain _ _ (of_Z_in _)) (Raux.exp_le _ _ L)).
  - assert (M : x ∈ I.meet X (hull (of_Z low) (of_Z high))).
    { apply (meet_in _ _ _ H), (convex_in (IZR low) (IZR high)); [apply hull_in; left | apply hull_in; right | lra]; apply of_Z_in. }
    left. rewrite (not_empty_in _ _ M). now apply Plain.
Qed.

Global Opaque enclose_exp.

Section Erf.
Import (canonicals, coercions) Hierarchy.
Import Derive AutoDerive.

Lemma derivative_is (f : R -> R) x d : is_derive f x d -> Derive (fun t : R => f t) x = d.
Proof. apply is_derive_unique. Qed.

Lemma mean_value (f slope : R -> R) a b : a <= b -> (forall x, a <= x <= b -> is_derive f x (slope x)) ->
  exists c, a <= c <= b /\ f b - f a = slope c * (b - a).
Proof.
  intros [L| <-] D; [|exists a; lra]. destruct (MVT_cor2 f slope a b L) as (c & E & B); [intros; now apply is_derive_Reals, D|].
  exists c. lra.
Qed.

Definition bell (t : R) := exp (- (t * t)).
Definition erf_scale := 2 / sqrt PI.
Definition enclose_bell X := enclose_exp (I.neg (I.sqr prec X)).
Definition enclose_erf_scale := div (of_Z 2) (I.sqrt prec (I.pi prec)).

Lemma bell_in x X : x ∈ X -> bell x ∈ enclose_bell X.
Proof. intros H. exact (exp_in _ _ (neg_in _ _ (sqr_in _ _ H))). Qed.
Lemma erf_scale_in : erf_scale ∈ enclose_erf_scale.
Proof. exact (div_in _ _ _ _ (of_Z_in 2) (sqrt_in _ _ pi_in)). Qed.

Lemma erf_slope_positive x : 0 < erf_scale * bell x.
Proof. apply Rmult_lt_0_compat, exp_pos. apply Rdiv_lt_0_compat, sqrt_lt_R0, PI_RGT_0. lra. Qed.

Lemma erf_derive x : is_derive erf x (erf_scale * bell x).
Proof.
  assert (C : forall t, Continuity.continuous bell t) by (intros; apply (ex_derive_continuous bell); unfold bell; now auto_derive).
  apply (is_derive_scal (integral bell 0)), (RInt_analysis.is_derive_RInt bell _ 0), C.
  apply Hierarchy.filter_forall. intros b. now apply (RInt.RInt_correct bell), RInt.ex_RInt_continuous.
Qed.

Lemma erf_0 : erf 0 = 0.
Proof. unfold erf, integral. rewrite RInt.RInt_point. apply Rmult_0_r. Qed.

Lemma erf_rises x y : x <= y -> erf x <= erf y.
Proof. intros L. destruct (mean_value erf _ x y L (fun t _ => erf_derive t)) as (c & _ & E). generalize (erf_slope_positive c). nra. Qed.

(* The mean value theorem, for a function that is 0 at 0. *)
Lemma from_0 (f slope : R -> R) x : f 0 = 0 -> (forall t, is_derive f t (slope t)) -> exists c, c * c <= x * x /\ f x = slope c * x.
Proof.
  intros Z D. destruct (Rle_dec 0 x); [destruct (mean_value f slope 0 x) as (c & B & E) | destruct (mean_value f slope x 0) as (c & B & E)];
    trivial; try lra; exists c; split; nra.
Qed.

Lemma erf_odd x : erf (- x) = - erf x.
Proof.
  destruct (from_0 (fun x => erf (- x) + erf x) (fun _ => 0) x) as (_ & _ & E); [rewrite Ropp_0, erf_0; ring | | lra].
  intros t. auto_derive; [repeat split; eexists; apply erf_derive|]. rewrite !(derivative_is _ _ _ (erf_derive _)).
  unfold bell. rewrite Rmult_opp_opp. ring.
Qed.

(* With lead n x = (2x²)ⁿ/(1·3···(2n − 1)), erf x is erf_scale·x·bell x·Σ lead n x/(2n + 1). No term is negative, so none cancels.
   What n terms leave has the slope erf_scale·bell x·lead n x, which bounds it. *)
Fixpoint lead (n : nat) (x : R) := match n with O => 1 | S k => lead k x / (2 * INR k + 1) * (2 * (x * x)) end.
Fixpoint erf_sum (n : nat) (x : R) := match n with O => 0 | S k => erf_sum k x + lead k x / (2 * INR k + 1) end.

Lemma lead_rises n c x : c * c <= x * x -> 0 <= lead n c <= lead n x.
Proof.
  intros L. induction n as [|n IH]; cbn [lead]; [lra|]. assert (0 < / (2 * INR n + 1)) by (apply Rinv_0_lt_compat; generalize (pos_INR n); lra).
  assert (0 <= lead n c / (2 * INR n + 1) <= lead n x / (2 * INR n + 1)) by (unfold Rdiv; nra). nra.
Qed.

Lemma lead_derive n x : is_derive (fun x => x * (lead n x / (2 * INR n + 1))) x (lead n x).
Proof.
  induction n as [|n IH]; [simpl; auto_derive; trivial; field|]. rewrite S_INR. assert (N := pos_INR n). set (m := INR n) in *.
  set (f x := x * (lead n x / (2 * m + 1))) in *. cbn [lead]. fold m.
  apply (is_derive_ext (fun x => f x * (2 * (x * x)) / (2 * m + 3))); [intros t; unfold f; simpl; field; lra|].
  auto_derive; [eexists; exact IH|]. rewrite (derivative_is f _ _ IH). unfold f. field. lra.
Qed.

Lemma erf_remainder n x : exists r, 0 <= r <= lead n x /\ erf x = erf_scale * x * (bell x * erf_sum n x + r).
Proof.
  set (rest n x := erf x - erf_scale * x * bell x * erf_sum n x).
  destruct (from_0 (rest n) (fun x => erf_scale * bell x * lead n x) x) as (c & B & E); [unfold rest; rewrite erf_0; ring | |].
  - intros t. induction n as [|n IH].
    { cbn [lead]. rewrite Rmult_1_r. apply (is_derive_ext erf), erf_derive. intros. unfold rest. simpl. ring. }
    assert (D := lead_derive n t). set (f x := x * (lead n x / (2 * INR n + 1))) in D. set (h := rest n) in IH.
    apply (is_derive_ext (fun x => h x - erf_scale * bell x * f x)); [intros; unfold h, rest, f; simpl; ring|].
    unfold bell. auto_derive; [repeat split; eexists; eassumption|].
    rewrite (derivative_is h _ _ IH), (derivative_is f _ _ D). unfold f, bell. cbn [lead]. ring.
  - exists (bell c * lead n c). split; [|unfold rest in E; lra]. apply (lead_rises n) in B.
    assert (0 < bell c) by apply exp_pos. enough (bell c <= 1) by nra. rewrite <- exp_0. apply Raux.exp_le. nra.
Qed.

Definition negligible := I.lower_extent (of_Q (1 # 2 ^ 70)).

(* Adds terms until the next is negligible. It gives their sum, and that lead. *)
Fixpoint add_terms (fuel : nat) (odd : Z) (Twice Lead Sum : I.type) :=
  match fuel with
  | O => (Sum, Lead)
  | S fuel =>
      if I.subset Lead negligible then (Sum, Lead)
      else let Term := div Lead (of_Z odd) in add_terms fuel (odd + 2) Twice (mul Term Twice) (add Sum Term)
  end.

Definition erf_series X :=
  let z := add_terms 200 1 (mul (of_Z 2) (I.sqr prec X)) one I.zero in
  mul (mul enclose_erf_scale X) (add (mul (enclose_bell X) (fst z)) (hull I.zero (snd z))).

Lemma erf_series_in x X : x ∈ X -> erf x ∈ erf_series X.
Proof.
  intros H. unfold erf_series. set (Twice := mul _ (I.sqr _ _)). assert (T : 2 * (x * x) ∈ Twice) by exact (mul_in _ _ _ _ (of_Z_in 2) (sqr_in _ _ H)).
  assert (Loop : forall fuel n odd Lead Sum, 2 * INR n + 1 = IZR odd -> lead n x ∈ Lead -> erf_sum n x ∈ Sum ->
    exists m, erf_sum m x ∈ fst (add_terms fuel odd Twice Lead Sum) /\ lead m x ∈ snd (add_terms fuel odd Twice Lead Sum)).
  { clearbody Twice. induction fuel as [|fuel IH]; intros n odd Lead Sum Odd L Hs; cbn [add_terms]; [|destruct I.subset]; try now exists n.
    apply (IH (S n)); [rewrite S_INR, plus_IZR; lra | |]; cbn [lead erf_sum]; rewrite Odd; enclose. }
  destruct (Loop 200%nat O 1%Z one I.zero) as (n & Hs & L); [simpl; ring | apply one_in | apply zero_in |].
  destruct (erf_remainder n x) as (r & B & ->). revert Hs L. generalize (add_terms 200 1 Twice one I.zero). intros z Hs L. cbv zeta.
  apply (mul_in _ _ _ _ (mul_in _ _ _ _ erf_scale_in H)), (add_in _ _ _ _ (mul_in _ _ _ _ (bell_in _ _ H) Hs)).
  apply (convex_in 0 (lead n x)); [apply hull_in; left; apply zero_in | apply hull_in; now right | now left].
Qed.

(* From 7 on, erf + erf_scale·bell falls, and bell is below 10⁻²¹. *)
Definition erf_far := hull (erf_series (of_Z 7)) (add (erf_series (of_Z 7)) (mul enclose_erf_scale (enclose_bell (of_Z 7)))).

Lemma erf_far_in x : 7 <= x -> erf x ∈ erf_far.
Proof.
  intros L. assert (Start := erf_series_in _ _ (of_Z_in 7)).
  apply (convex_in (erf 7) (erf 7 + erf_scale * bell 7)); [apply hull_in; left; exact Start | apply hull_in; right | left].
  { apply add_in; [exact Start | apply (mul_in _ _ _ _ erf_scale_in), bell_in, of_Z_in]. }
  clear Start. split; [now apply erf_rises|].
  destruct (mean_value (fun x => erf x + erf_scale * bell x) (fun x => erf_scale * bell x * (1 - 2 * x)) 7 x L) as (c & B & E).
  - intros t _. unfold bell. auto_derive; [eexists; apply erf_derive|]. rewrite (derivative_is _ _ _ (erf_derive _)). unfold bell. ring.
  - generalize (erf_slope_positive c) (erf_slope_positive x). intros. assert (erf_scale * bell c * (1 - 2 * c) <= 0) by nra. nra.
Qed.

(* It is tight only on a narrow interval. *)
Definition erf_near X :=
  if nonnegative (sub X (of_Z 7)) then erf_far else if nonpositive (add X (of_Z 7)) then I.neg erf_far else erf_series X.

Lemma erf_near_in x X : x ∈ X -> erf x ∈ erf_near X.
Proof.
  intros H. unfold erf_near. destruct nonnegative eqn:Up; [apply (nonnegative_in (x - 7)) in Up; [apply erf_far_in; lra | enclose]|].
  destruct nonpositive eqn:Down; [|now apply erf_series_in]. apply (nonpositive_in (x + 7)) in Down; [|enclose].
  rewrite <- (Ropp_involutive x), erf_odd. apply neg_in, erf_far_in. lra.
Qed.

Definition erf_at_most X := I.lower_extent match top X with Some U => erf_near U | None => erf_far end.

Lemma erf_at_most_in x X : x ∈ X -> erf x ∈ erf_at_most X.
Proof.
  intros H. unfold erf_at_most. destruct top eqn:T; [|exact (below_in _ _ _ (erf_far_in _ (Rmax_r x 7)) (erf_rises _ _ (Rmax_l x 7)))].
  destruct (top_in _ _ _ T H) as (u & Hu & L). exact (below_in _ _ _ (erf_near_in _ _ Hu) (erf_rises _ _ L)).
Qed.
End Erf.

Global Opaque enclose_bell enclose_erf_scale erf_near erf_at_most.

(* Interval's sine of a wide range may pass 0 by a rounding, which would hide its sign. *)
Definition sine_sign X :=
  if nonnegative (sub (I.pi prec) (I.abs X)) then if nonnegative X then at_least_0 else if nonpositive X then at_most_0 else I.whole else I.whole.

Lemma sine_sign_in x X : x ∈ X -> sin x ∈ sine_sign X.
Proof.
  intros H. unfold sine_sign. destruct nonnegative eqn:Near; [|apply whole_in].
  assert (Size := nonnegative_in _ _ Near (sub_in _ _ _ _ pi_in (abs_in _ _ H))).
  destruct (nonnegative X) eqn:Above; [|destruct nonpositive eqn:Below; [|apply whole_in]].
  - apply (nonnegative_in x) in Above; trivial. apply at_least_0_in, sin_ge_0; split_Rabs; lra.
  - apply (nonpositive_in x) in Below; trivial. apply at_most_0_in. generalize (sin_ge_0 (- x)). rewrite sin_neg. split_Rabs; lra.
Qed.

Definition enclose_function (f : function) X :=
  match f with
  | Exp => enclose_exp X | Ln => I.ln prec X | Sin => I.meet (I.sin prec X) (sine_sign X) | Cos => I.cos prec X | Atan => I.atan prec X
  | Erf => I.meet (erf_at_most X) (I.neg (erf_at_most (I.neg X)))
  end.

Lemma function_in f x X : x ∈ X -> function_value f x ∈ enclose_function f X.
Proof.
  intros H. destruct f.
  - now apply exp_in.
  - generalize (I.ln_correct prec X _ H). unfold Xreal.Xbind, Xreal.Xln'. destruct Xreal.is_positive; [trivial | apply inside_undefined].
  - exact (meet_in _ _ _ (I.sin_correct prec X _ H) (sine_sign_in _ _ H)).
  - exact (I.cos_correct prec X _ H).
  - exact (I.atan_correct prec X _ H).
  - apply meet_in; [now apply erf_at_most_in|]. cbn [function_value]. rewrite <- (Ropp_involutive x), erf_odd.
    now apply neg_in, erf_at_most_in, neg_in.
Qed.

Global Opaque enclose_function.
Global Hint Resolve function_in : enclose.
