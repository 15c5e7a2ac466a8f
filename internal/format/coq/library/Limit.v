(* Functions for a formula's limits: s·ln s, and the tails of Series.v. Also the exact values that their equations need. *)
From Epsnet Require Export Series.

(* For 0 ≤ s ≤ u, s·ln s is s·ln u less s·ln (u/s), which lies between 0 and u. *)
Definition enclose_times_ln S :=
  if is_positive S then mul S (enclose_function Ln S)
  else if nonpositive (I.abs S) then I.zero
  else match top S with
       | Some U => if nonnegative S && is_positive U then sub (mul S (enclose_function Ln U)) (hull I.zero U) else I.whole
       | None => I.whole
       end.

Lemma times_ln_in s S : s ∈ S -> s * ln s ∈ enclose_times_ln S.
Proof.
  intros H. unfold enclose_times_ln. destruct is_positive; [now apply mul_in, (function_in Ln)|].
  destruct nonpositive eqn:Z; [apply (nonpositive_in (Rabs s)) in Z; [|enclose]|].
  { replace s with 0 by (split_Rabs; lra). rewrite Rmult_0_l. apply zero_in. }
  destruct top as [U|] eqn:T; [|enclose]. destruct andb eqn:Signs; [|enclose]. destruct (top_in _ _ _ T H) as (u & Hu & L).
  apply andb_prop in Signs as [Least%(nonnegative_in s) Above%(positive_in u)]; trivial.
  apply (inside_eq _ (s * ln u - s * (ln u - ln s))); [|ring]. apply sub_in; [now apply mul_in, (function_in Ln)|].
  apply (convex_in 0 u); [apply hull_in; left; apply zero_in | apply hull_in; now right | left]. destruct Least as [P| <-]; [|lra].
  assert (E : s * exp (ln u - ln s) = u) by (unfold Rminus; rewrite exp_plus, exp_Ropp, !exp_ln by trivial; field; lra).
  assert (ln s <= ln u) by (destruct L as [L| ->]; [now apply Rlt_le, ln_increasing | lra]).
  generalize (exp_ineq1_le (ln u - ln s)). nra.
Qed.

Fixpoint exact_atan_parts (z inverse : polynomial) (k : nat) : polynomial * polynomial :=
  match k with
  | O => (z * inverse, inverse)%poly
  | S j => let (re, im) := exact_atan_parts z inverse j in
           let scale := (const (- Z.of_nat k # 1) * inverse)%poly in (scale * (re * z - im), scale * (re + im * z))%poly
  end.

Fixpoint exact_ln_derivative (z : node_id) (k : nat) : polynomial :=
  match k with O => raised z true (-1) | S j => const (- Z.of_nat k # 1) * raised z true (-1) * exact_ln_derivative z j end.

(* The derivatives of f at z are polynomials in z, f z, and one more value. *)
Definition companion (f : function) (z : R) := match f with Sin => cos z | Cos => sin z | Atan => z * z + 1 | _ => z end.

Definition exact_derivative (f : function) (z value other : node_id) (k : nat) : option polynomial :=
  match f, k with
  | _, O | Exp, _ => Some (var value)
  | Sin, _ => Some (rotate (minus []) (var value) (var other) k)
  | Cos, _ => Some (rotate (minus []) (var value) ([] - var other)%poly k)
  | Ln, S k => Some (exact_ln_derivative z k)
  | Atan, S k => Some (snd (exact_atan_parts (var z) (raised other true (-1)) k))
  | Erf, S _ => None
  end.

Lemma exact_derivative_value env f z value other k p : exact_derivative f z value other k = Some p ->
  (f = Ln -> 0 < env z) -> env value = function_value f (env z) -> env other = companion f (env z) -> eval env p = derivative f k (env z).
Proof.
  assert (Rotate : forall k p q, eval env (rotate (minus []) p q k) = rotate Ropp (eval env p) (eval env q) k).
  { clear. induction k; intros; cbn [rotate]; trivial. now rewrite IHk, eval_minus, Rminus_0_l. }
  intros E Smooth Value Other. destruct k as [|k]; [destruct f; apply Some_equal in E as <-; now rewrite eval_var|].
  destruct f; try discriminate E; apply Some_equal in E as <-; rewrite ?Rotate, ?eval_minus, ?eval_var, ?Rminus_0_l, ?Value, ?Other; trivial;
    clear Rotate; cbn [derivative companion] in *.
  - specialize (Smooth eq_refl). induction k as [|k IH]; cbn [exact_ln_derivative power_derivative]; autorewrite with eval.
    + now apply power_positive.
    + rewrite IH, power_inverse, opp_IZR, <- INR_IZR_INZ, S_INR, Q2R_whole. unfold Rdiv. ring.
  - set (parts := exact_atan_parts _ _). enough ((eval env (fst (parts k)), eval env (snd (parts k))) = atan_parts k (env z)) as <-; trivial.
    subst parts. induction k as [|k IH]; cbn [exact_atan_parts atan_parts]; [|rewrite <- IH; destruct exact_atan_parts]; cbn [fst snd];
      repeat rewrite ?eval_times, ?eval_minus, ?eval_plus; rewrite eval_var, eval_raised, ?eval_const, !Q2R_whole, power_inverse, Other;
      rewrite ?opp_IZR, <- ?INR_IZR_INZ; unfold Rdiv; f_equal; ring.
Qed.

(* Given the k-th tail, puts the first k terms of the series back. *)
Fixpoint with_first_terms (derivative : nat -> option polynomial) (gap : polynomial) (k : nat) (rest : polynomial) : option polynomial :=
  match k with
  | O => Some rest
  | S j => match derivative j with
           | Some d => with_first_terms derivative gap j (const (/ (Z.of_nat (fact j) # 1)) * d + gap * rest)
           | None => None
           end
  end.

Lemma with_first_terms_value env D z x derivative gap whole : (forall j d, derivative j = Some d -> eval env d = D j z) ->
  eval env gap = x - z -> forall k rest, with_first_terms derivative gap k rest = Some whole -> eval env rest = tail D k z x -> eval env whole = D O x.
Proof.
  intros Exact Gap. induction k as [|k IH]; intros rest; cbn [with_first_terms]; [now intros <-%Some_equal|].
  destruct derivative eqn:E; [|easy]. intros W Rest. apply (IH _ W). rewrite eval_plus, !eval_times, eval_const, Rest, Gap, (Exact _ _ E).
  rewrite (tail_step D k), Q2R_inv, Q2R_whole, <- INR_IZR_INZ; [unfold taylor, Rdiv; ring|]. generalize (lt_O_fact k). unfold Qeq. simpl. lia.
Qed.

(* The sine and the cosine of some right angles. *)
Definition right_angles (count : Z) : Z * Z := Z.iter (count mod 4) (fun '(s, c) => (c, - s))%Z (0, 1)%Z.

Lemma right_angles_value count : let x := IZR count / 2 * PI in sin x = IZR (fst (right_angles count)) /\ cos x = IZR (snd (right_angles count)).
Proof.
  unfold right_angles. cbv zeta. assert (B := Z.mod_pos_bound count 4 eq_refl). set (r := (count mod 4)%Z) in *.
  replace (IZR count / 2 * PI) with (IZR r * (PI / 2) + 2 * (IZR (count / 4) * PI))
    by (rewrite (Z.div_mod count 4) at 2 by easy; rewrite plus_IZR, mult_IZR; fold r; field).
  rewrite sin_plus, cos_plus, sin_2a, cos_2a_sin, (sin_eq_0_1 (IZR (count / 4) * PI)) by eauto.
  assert (r = 0 \/ r = 1 \/ r = 2 \/ r = 3)%Z as [->|[->|[->| ->]]] by lia; simpl Z.iter; cbn [fst snd].
  - rewrite Rmult_0_l, sin_0, cos_0. lra.
  - rewrite Rmult_1_l, sin_PI2, cos_PI2. lra.
  - rewrite sin_2a, cos_2a, sin_PI2, cos_PI2. lra.
  - rewrite sin_3PI2, cos_3PI2. lra.
Qed.

Global Opaque enclose_times_ln.
