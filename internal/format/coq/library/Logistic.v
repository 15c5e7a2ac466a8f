(* Most smooth activations are made of 1/(1 + exp z) or ln (1 + exp z). A search takes each of those as one function, since the models of
   its parts would be slow, and of no use on a cell that is more than a few units wide. *)
From Epsnet Require Export Model.

Inductive special := Plain (f : function) | Logistic | Softplus.

Definition logistic (z : R) := 1 / (1 + exp z).
Definition softplus (z : R) := ln (1 + exp z).
Definition special_value (h : special) := match h with Plain f => function_value f | Logistic => logistic | Softplus => softplus end.

(* The z of a node 1 + exp z. *)
Definition exponent_in (g : graph) (n : node_id) : option node_id :=
  match option_map arguments (node_at g n) with
  | Some [unit; e] =>
      match node_at g e with
      | Some (NApply Exp z) => if defines g unit (const 1) && defines g n (var unit + var e) then Some z else None
      | _ => None
      end
  | _ => None
  end.

(* A node as a fraction times a function of another. *)
Definition as_special (g : graph) (n : node) : option (Q * special * node_id) :=
  match n with
  | NApply Ln a => match exponent_in g a with Some z => Some (1%Q, Softplus, z) | None => None end
  | NApply ((Exp | Atan | Erf) as f) a => Some (1%Q, Plain f, a)
  | NPolynomial p =>
      match variables p with
      | [k; a] =>
          match node_at g k, exponent_in g a with
          | Some (NPolynomial [(c, [])]), Some z => if same p (var k * raised a true (-1)) then Some (c, Logistic, z) else None
          | _, _ => None
          end
      | _ => None
      end
  | _ => None
  end.

Lemma as_special_value point env g (Satisfies : satisfies point env g) n c h z :
  as_special g n = Some (c, h, z) -> meaning point env n = Q2R c * special_value h (env z).
Proof.
  assert (Exponent : forall n z, exponent_in g n = Some z -> env n = 1 + exp (env z)).
  { unfold exponent_in. intros m y. repeat match goal with |- match ?x with _ => _ end = _ -> _ => destruct x eqn:?; try discriminate end.
    intros [= <-]. passed. match goal with D : defines g m _ = true |- _ => rewrite (defines_value _ _ _ _ _ Satisfies D) end.
    autorewrite with eval. f_equal; [erewrite defines_value, eval_const by eassumption; apply Q2R_1|].
    match goal with N : _ = Some (NApply _ _) |- _ => exact (Satisfies _ _ N) end. }
  unfold as_special. repeat match goal with |- match ?x with _ => _ end = _ -> _ => destruct x eqn:?; try discriminate end;
    intros [= <- <- <-]; cbn [meaning special_value function_value]; rewrite ?Q2R_1, ?Rmult_1_l; trivial; unfold logistic, softplus;
    erewrite <- Exponent by eassumption; trivial.
  erewrite same_value by eassumption. autorewrite with eval. rewrite power_inverse.
  match goal with N : node_at g _ = _ |- _ => rewrite (Satisfies _ _ N) end. simpl. unfold Rdiv. ring.
Qed.

Section Derivatives.
  Import (canonicals, coercions) Hierarchy.
  Import Derive AutoDerive.

  (* With y the logistic and w = 1 − y, the slope of yⁱ·wʲ is j·yⁱ⁺¹·wʲ − i·yⁱ·wʲ⁺¹. So each derivative of y is y·w times a form in y and w.
     That is small wherever y or w is. Its coefficients are the Eulerian numbers, with signs. *)
  Fixpoint form (l : list Z) (y w : R) := match l with [] => 0 | c :: rest => IZR c * w ^ length l + y * form rest y w end.

  Fixpoint next_form (carry : Z) (i : nat) (l : list Z) : list Z :=
    match l with [] => [carry] | c :: rest => (carry - Z.of_nat i * c)%Z :: next_form (c * Z.of_nat (length l)) (S i) rest end.

  Definition eulerian (k : nat) := Nat.iter k (next_form 0 1) [(-1)%Z].

  Definition logistic_derivative (k : nat) (z : R) :=
    let y := logistic z in match k with O => y | S k => y ^ 1 * form (eulerian k) y (1 - y) end.

  Lemma logistic_derive z : is_derive logistic z (- logistic z * (1 - logistic z)).
  Proof. assert (E := exp_pos z). unfold logistic. auto_derive; [|field]; lra. Qed.

  Lemma form_derive z l : forall carry i, let y := logistic z in
    is_derive (fun z => logistic z ^ S i * form l (logistic z) (1 - logistic z)) z
      (y ^ S i * (form (next_form carry (S i) l) y (1 - y) - IZR carry * (1 - y) ^ S (length l))).
  Proof.
    assert (Length : forall l carry i, length (next_form carry i l) = S (length l)) by (intros k; induction k; simpl; auto).
    assert (D := logistic_derive z). induction l as [|c l IH]; intros carry i y; cbn [form next_form length].
    { apply (is_derive_ext (fun _ => 0)); [intros; simpl; ring | auto_derive; trivial; simpl; ring]. }
    specialize (IH (c * Z.of_nat (S (length l)))%Z (S i)). cbv zeta in IH.
    set (f z := logistic z ^ S (S i) * form l (logistic z) (1 - logistic z)). set (j := length l) in *.
    apply (is_derive_ext (fun z => IZR c * (logistic z * logistic z ^ i) * ((1 - logistic z) * (1 - logistic z) ^ j) + f z));
      [intros; unfold f; simpl; ring|].
    auto_derive; [repeat split; eexists; eassumption|]. rewrite (derivative_is f _ _ IH), (derivative_is _ _ _ D), Length.
    rewrite minus_IZR, !mult_IZR, <- !INR_IZR_INZ, !S_INR. fold y j. generalize (form (next_form (c * Z.of_nat (S j)) (S (S i)) l) y (1 - y)).
    intros rest. clear. unfold Rminus. destruct i, j; cbn [pow pred]; change (INR 0) with 0; ring.
  Qed.

  Lemma logistic_derivative_derive k z : is_derive (logistic_derivative k) z (logistic_derivative (S k) z).
  Proof.
    destruct k as [|k]; [generalize (logistic_derive z) | generalize (form_derive z (eulerian k) 0 0)]; cbv zeta;
      match goal with |- is_derive _ _ ?a -> is_derive _ _ ?b => replace b with a; [exact (fun H => H)|] end; simpl; ring.
  Qed.

  (* The form, and the power of w that its first coefficient takes. *)
  Fixpoint enclose_form (l : list Z) Y W : I.type * I.type :=
    match l with
    | [] => (I.zero, one)
    | c :: rest => let z := enclose_form rest Y W in let power := mul W (snd z) in (add (mul (of_Z c) power) (mul Y (fst z)), power)
    end.

  Definition logistic_derivatives X :=
    let E := enclose_exp X in
    let Y := div one (add one E) in
    let W := I.meet (sub one Y) (mul E Y) in
    fun k => match k with O => Y | S k => mul Y (fst (enclose_form (eulerian k) Y W)) end.

  Lemma logistic_derivative_in k z X : z ∈ X -> logistic_derivative k z ∈ logistic_derivatives X k.
  Proof.
    intros H%exp_in. unfold logistic_derivatives, logistic_derivative. cbv zeta. set (Y := div _ _). set (W := I.meet _ _).
    assert (Hy : logistic z ∈ Y) by (unfold Y, logistic; enclose). destruct k as [|k]; trivial.
    assert (Hw : 1 - logistic z ∈ W).
    { apply meet_in; [enclose|]. apply (inside_eq _ _ _ (mul_in _ _ _ _ H Hy)). unfold logistic. field. generalize (exp_pos z). lra. }
    clearbody W Y. rewrite pow_1. apply (mul_in _ _ _ _ Hy). generalize (eulerian k). intros l.
    enough (form l (logistic z) (1 - logistic z) ∈ fst (enclose_form l Y W) /\ (1 - logistic z) ^ length l ∈ snd (enclose_form l Y W)) by tauto.
    induction l as [|c l [Sum Power]]; cbn [form enclose_form length pow fst snd]; split; enclose.
  Qed.

  Definition enclose_softplus X := add (maximum X I.zero) (enclose_function Ln (add one (enclose_exp (I.neg (I.abs X))))).

  Lemma softplus_in z X : z ∈ X -> softplus z ∈ enclose_softplus X.
  Proof.
    intros H. apply (inside_eq _ (Rmax z 0 + ln (1 + exp (- Rabs z)))).
    { apply add_in, (function_in Ln), add_in, exp_in, neg_in, abs_in, H; [apply (maximum_in _ _ _ _ H), zero_in | apply one_in]. }
    unfold softplus. destruct (Rle_dec z 0); [rewrite Rmax_right, Rabs_left1, Ropp_involutive by lra; ring|].
    rewrite Rmax_left, Rabs_pos_eq by lra. generalize (exp_pos z) (exp_pos (- z)). intros. rewrite <- (ln_exp z) at 2.
    rewrite <- ln_mult, exp_Ropp by lra. f_equal. field. lra.
  Qed.

  Definition softplus_derivatives X :=
    let rest := logistic_derivatives X in
    fun k => match k with O => enclose_softplus X | 1%nat => sub one (rest O) | S k => I.neg (rest k) end.

  Definition special_approximation degree (h : special) (a : model) :=
    match h with
    | Plain f => function_approximation degree f a
    | Logistic => compose degree (series logistic_derivatives degree (snd a)) a
    | Softplus => compose degree (series softplus_derivatives degree (snd a)) a
    end.

  Lemma special_approximates degree u (Small : forall k, -1 <= u k <= 1) h a x :
    models u a x -> approximates u (special_approximation degree h a) (special_value h x).
  Proof.
    intros M. destruct h; [now apply function_approximates | |]; apply (compose_approximates _ _ Small _ _ _ _ M).
    - apply (series_expands logistic_derivative); [apply M|].
      split; intros; [apply logistic_derivative_derive | now apply logistic_derivative_in].
    - apply (series_expands (fun k z => match k with O => softplus z | 1%nat => 1 - logistic z | S k => - logistic_derivative k z end));
        [apply M | split].
      + intros [|[|k]] z _; [| | exact (is_derive_opp _ _ _ (logistic_derivative_derive (S k) z))];
          assert (E := exp_pos z); simpl; unfold softplus, logistic; (auto_derive; [|field]); lra.
      + intros [|[|k]] z T _ H; [now apply softplus_in | apply (sub_in _ _ _ _ one_in), (logistic_derivative_in 0), H|].
        apply neg_in, (logistic_derivative_in (S k)), H.
  Qed.
End Derivatives.

(* An exact range costs as much as a model. On a narrow cell, a model of high degree has nearly that range itself. *)
Definition special_range (degree : nat) (h : special) X :=
  if (5 <=? degree) && nonnegative (sub one (sub X X)) then I.whole
  else match h with Plain f => enclose_function f X | Logistic => logistic_derivatives X 0 | Softplus => enclose_softplus X end.

Lemma special_range_in degree h x X : x ∈ X -> special_value h x ∈ special_range degree h X.
Proof.
  intros H. unfold special_range. destruct andb; [apply whole_in|].
  destruct h; [now apply function_in | now apply (logistic_derivative_in 0) | now apply softplus_in].
Qed.

(* Far out, a function may be much flatter than its series can show on a wide cell. Its range alone is then the better model. *)
Definition special_model degree (h : special) (a : model) : model :=
  let Y := special_range degree h (snd a) in
  let p := special_approximation degree h a in
  let Z := enclose_approximation p in
  if I.subset (sub Z Z) (mul (of_Z 4) (sub Y Y)) then (p, I.meet Y Z) else (constant Y, Y).

Lemma special_models degree u (Small : forall k, -1 <= u k <= 1) h a x : models u a x -> models u (special_model degree h a) (special_value h x).
Proof.
  intros M. assert (Range := special_range_in degree h _ _ (proj2 M)). assert (Series := special_approximates degree u Small h _ _ M).
  assert (Flat := conj (constant_approximates u _ _ Range) Range). unfold special_model. cbv zeta.
  destruct I.subset; [|exact Flat]. exact (conj Series (meet_in _ _ _ Range (approximation_in u Small _ _ Series))).
Qed.

Global Opaque as_special special_model.
