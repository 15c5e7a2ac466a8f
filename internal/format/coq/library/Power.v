(* Signed powers. sign(x)^odd · |x|^e is taken as 0 at x = 0, whatever e is. Such powers multiply by adding exponents, with no
   side condition. They cover whole powers, reciprocals, roots, absolute values and signs. *)
From Epsnet Require Export Elementary.

Definition sign_if (odd : bool) (x : R) : R := if odd then if Rlt_dec x 0 then -1 else 1 else 1.
Definition power (odd : bool) (e x : R) : R := sign_if odd x * abs_power x e.

Lemma abs_power_0 e : abs_power 0 e = 0.
Proof. unfold abs_power. now destruct Req_EM_T. Qed.
Lemma abs_power_nonzero x e : x <> 0 -> abs_power x e = Rpower (Rabs x) e.
Proof. unfold abs_power. now destruct Req_EM_T. Qed.
Lemma abs_power_positive x e : x <> 0 -> 0 < abs_power x e.
Proof. intros. rewrite abs_power_nonzero by trivial. apply exp_pos. Qed.
Lemma abs_power_nonnegative x e : 0 <= abs_power x e.
Proof. destruct (Req_dec x 0) as [->|N]; [rewrite abs_power_0; lra | now apply Rlt_le, abs_power_positive]. Qed.

Lemma power_0 odd e : power odd e 0 = 0.
Proof. unfold power. rewrite abs_power_0. ring. Qed.
Lemma power_even e x : power false e x = abs_power x e.
Proof. apply Rmult_1_l. Qed.

Lemma power_positive odd e x : 0 < x -> power odd e x = Rpower x e.
Proof.
  intros. unfold power, sign_if. rewrite abs_power_nonzero, Rabs_pos_eq by lra. destruct Rlt_dec, odd; lra.
Qed.

Lemma power_negative odd e x : x < 0 -> power odd e x = (if odd then -1 else 1) * Rpower (- x) e.
Proof.
  intros. unfold power, sign_if. rewrite abs_power_nonzero, Rabs_left by lra. destruct Rlt_dec, odd; lra.
Qed.

(* Goes through the three signs of x. *)
Ltac by_sign x :=
  let H := fresh "Sign" in
  destruct (Rtotal_order x 0) as [H|[H|H]];
  [rewrite ?(fun odd e => power_negative odd e x H) | rewrite ?H, ?power_0 | rewrite ?(fun odd e => power_positive odd e x H)].

Lemma power_add j k d e x : power (xorb j k) (d + e) x = power j d x * power k e x.
Proof. by_sign x; rewrite ?Rpower_plus; destruct j, k; simpl; ring. Qed.

Lemma power_1 x : power true 1 x = x.
Proof. by_sign x; rewrite ?Rpower_1; lra. Qed.
Lemma power_abs x : power false 1 x = Rabs x.
Proof. by_sign x; rewrite ?Rpower_1; unfold Rabs; try destruct Rcase_abs; lra. Qed.
Lemma power_indicator x : power false 0 x = 1 <-> x <> 0.
Proof. by_sign x; rewrite ?Rpower_O; lra. Qed.
Lemma power_of_1 odd e : power odd e 1 = 1.
Proof. rewrite power_positive by lra. unfold Rpower. now rewrite ln_1, Rmult_0_r, exp_0. Qed.
Lemma power_opp odd e x : power odd e (- x) = (if odd then -1 else 1) * power odd e x.
Proof.
  by_sign x; [rewrite power_positive by lra | rewrite Ropp_0, power_0 | rewrite power_negative, Ropp_involutive by lra];
  destruct odd; ring.
Qed.

Lemma power_mul odd e x y : power odd e (x * y) = power odd e x * power odd e y.
Proof.
  by_sign x; by_sign y; rewrite ?Rmult_0_l, ?Rmult_0_r, ?power_0; trivial.
  - replace (x * y) with (- x * - y) by ring. rewrite power_positive, <- Rpower_mult_distr by nra. destruct odd; ring.
  - rewrite power_negative, Ropp_mult_distr_l, <- Rpower_mult_distr by nra. ring.
  - rewrite power_negative, Ropp_mult_distr_r, <- Rpower_mult_distr by nra. ring.
  - rewrite power_positive, <- Rpower_mult_distr by nra. ring.
Qed.

Lemma power_power j k d e x : power k e (power j d x) = power (j && k) (d * e) x.
Proof.
  assert (P : forall y, power k e (Rpower y d) = Rpower y (d * e)).
  { intros. rewrite power_positive by apply exp_pos. apply Rpower_mult. }
  by_sign x; trivial. destruct j; simpl; [|now rewrite !Rmult_1_l].
  replace (-1 * Rpower (- x) d) with (- Rpower (- x) d) by ring. now rewrite power_opp, P.
Qed.

Lemma power_natural n x : power (Nat.odd (S n)) (INR (S n)) x = x ^ S n.
Proof.
  induction n; [simpl; rewrite power_1; ring|].
  rewrite S_INR, Nat.odd_succ, <- Nat.negb_odd, <- xorb_true_r, power_add, IHn, power_1. simpl. ring.
Qed.

Lemma power_inverse x : power true (-1) x = / x.
Proof.
  change (-1) with (- (1)). by_sign x; rewrite ?Rpower_Ropp, ?Rpower_1, ?Rinv_0 by lra; trivial. field. lra.
Qed.

Lemma power_whole n x : n <> 0%Z -> power (Z.odd n) (IZR n) x = powerRZ x n.
Proof.
  assert (P : forall p, power (Z.odd (Zpos p)) (IZR (Zpos p)) x = x ^ Pos.to_nat p).
  { induction p using Pos.peano_ind; [simpl; rewrite power_1; ring|].
    rewrite Pos2Z.inj_succ, Z.odd_succ, <- Z.negb_odd, <- xorb_true_r, succ_IZR, power_add, IHp, power_1, Pos2Nat.inj_succ.
    simpl. ring. }
  destruct n; [easy | intros _; apply P | intros _]. simpl powerRZ.
  rewrite <- P, <- power_inverse, power_power, andb_true_r. f_equal. rewrite <- mult_IZR. f_equal. lia.
Qed.

(* |x|^e for a real exponent. If x may be 0, a positive exponent makes the power rise with |x|. *)
Definition enclose_abs_power X E :=
  let A := I.abs X in
  let raised B := enclose_function Exp (mul E (enclose_function Ln B)) in
  if is_positive A then raised A
  else if nonpositive A then I.zero
  else match top A with
       | Some U => if nonnegative E then I.meet at_least_0 (I.lower_extent (raised U)) else at_least_0
       | None => at_least_0
       end.

Lemma abs_power_in x e X E : x ∈ X -> e ∈ E -> abs_power x e ∈ enclose_abs_power X E.
Proof.
  intros Hx He. apply abs_in in Hx. unfold enclose_abs_power. cbv zeta.
  assert (Raised : forall b B, b ∈ B -> Rpower b e ∈ enclose_function Exp (mul E (enclose_function Ln B))).
  { intros. apply (function_in Exp), mul_in, (function_in Ln); trivial. }
  assert (Least := at_least_0_in _ (abs_power_nonnegative x e)).
  destruct is_positive eqn:P.
  { apply (positive_in _ _ P) in Hx as L. rewrite abs_power_nonzero; auto. intros ->. rewrite Rabs_R0 in L. lra. }
  destruct nonpositive eqn:Z.
  { apply (nonpositive_in _ _ Z) in Hx. replace x with 0 by (split_Rabs; lra). rewrite abs_power_0. apply zero_in. }
  destruct top as [U|] eqn:T; trivial. destruct nonnegative eqn:N; trivial.
  destruct (top_in _ _ _ T Hx) as (u & Hu & L). apply meet_in, (below_in _ _ _ (Raised _ _ Hu)); trivial.
  destruct (Req_dec x 0) as [->|D]; [rewrite abs_power_0; apply Rlt_le, exp_pos|].
  rewrite abs_power_nonzero by trivial. apply Rle_Rpower_l; [exact (nonnegative_in _ _ N He) | split; [now apply Rabs_pos_lt | trivial]].
Qed.

(* The same for a fraction. Whole powers and square roots are quicker, and exact where they can be. *)
Definition enclose_rational_power (e : Q) X :=
  let whole B := I.meet at_least_0 (I.power_int prec B (Qnum e)) in
  if (Qnum e =? 0)%Z then enclose_abs_power X (of_Q e)
  else if (Qden e =? 1)%positive then whole (I.abs X)
  else if (Qden e =? 2)%positive then whole (I.sqrt prec (I.abs X))
  else enclose_abs_power X (of_Q e).

Lemma rational_power_in x e X : x ∈ X -> abs_power x (Q2R e) ∈ enclose_rational_power e X.
Proof.
  intros H. unfold enclose_rational_power. cbv zeta.
  assert (General := abs_power_in _ _ _ _ H (of_Q_in e)).
  assert (Least := at_least_0_in _ (abs_power_nonnegative x (Q2R e))).
  destruct (Z.eqb_spec (Qnum e) 0) as [|N]; trivial.
  assert (Root : abs_power x (Q2R e) = powerRZ (power false (/ IZR (Zpos (Qden e))) x) (Qnum e)).
  { rewrite <- power_whole, power_power, power_even by trivial. f_equal. apply Rmult_comm. }
  destruct (Pos.eqb_spec (Qden e) 1) as [D|_]; [|destruct (Pos.eqb_spec (Qden e) 2) as [D|_]; trivial];
    apply meet_in; trivial; rewrite Root, D; apply whole_power_in.
  - rewrite Rinv_1, power_abs. now apply abs_in.
  - apply (inside_eq _ _ _ (sqrt_in _ _ (abs_in _ _ H))). rewrite power_even.
    destruct (Req_dec x 0) as [->|Z]; [now rewrite abs_power_0, Rabs_R0, sqrt_0|].
    rewrite abs_power_nonzero by trivial. now apply Rpower_sqrt, Rabs_pos_lt.
Qed.

Definition is_plain (odd : bool) (e : Q) := odd && Qeq_bool e 1.

Lemma Q2R_0 : Q2R 0 = 0.
Proof. unfold Q2R. simpl. lra. Qed.
Lemma Q2R_1 : Q2R 1 = 1.
Proof. unfold Q2R. simpl. lra. Qed.
Lemma Q2R_eqb p q : Qeq_bool p q = true -> Q2R p = Q2R q.
Proof. intros. now apply Qeq_eqR, Qeq_bool_eq. Qed.
Lemma Q2R_whole n : Q2R (n # 1) = IZR n.
Proof. unfold Q2R. simpl. field. Qed.

Lemma plain_power odd e x : is_plain odd e = true -> power odd (Q2R e) x = x.
Proof. unfold is_plain. intros. passed. subst. now rewrite (Q2R_eqb e 1), Q2R_1, power_1. Qed.

Definition enclose_power (odd : bool) (e : Q) X :=
  if is_plain odd e then X
  else if negb odd || nonnegative X then enclose_rational_power e X
  else if nonpositive X then I.neg (enclose_rational_power e X)
  else hull (enclose_rational_power e (I.meet X at_least_0)) (I.neg (enclose_rational_power e (I.meet X at_most_0))).

Lemma power_in odd e x X : x ∈ X -> power odd (Q2R e) x ∈ enclose_power odd e X.
Proof.
  intros H. unfold enclose_power. destruct is_plain eqn:P; [now rewrite plain_power|].
  destruct odd; cbn [negb orb]; [|rewrite power_even; now apply rational_power_in].
  assert (Up : forall Y, 0 <= x -> x ∈ Y -> power true (Q2R e) x ∈ enclose_rational_power e Y).
  { intros Y L HY. apply (inside_eq _ _ _ (rational_power_in _ e _ HY)). unfold power, sign_if. destruct Rlt_dec; lra. }
  assert (Down : forall Y, x <= 0 -> x ∈ Y -> power true (Q2R e) x ∈ I.neg (enclose_rational_power e Y)).
  { intros Y L HY. apply (inside_eq _ _ _ (neg_in _ _ (rational_power_in _ e _ HY))). unfold power, sign_if.
    destruct Rlt_dec; [lra|]. replace x with 0 by lra. rewrite abs_power_0. lra. }
  destruct nonnegative eqn:N; [exact (Up _ (nonnegative_in _ _ N H) H)|].
  destruct nonpositive eqn:M; [exact (Down _ (nonpositive_in _ _ M H) H)|].
  apply hull_in. destruct (Rle_dec 0 x); [left; apply Up | right; apply Down]; enclose; try lra. apply at_most_0_in. lra.
Qed.

Global Opaque enclose_abs_power enclose_power.
Global Hint Resolve power_in abs_power_in : enclose.
