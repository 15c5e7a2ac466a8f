(* Taylor models. On a cell, each variable of a search is a centre plus a radius times some u in [−1, 1]. A model of a value
   is a polynomial in those u with interval coefficients, and a range. It speaks of one point of the cell, so the reals
   that the coefficients stand for may differ from point to point. *)
From Epsnet Require Export Graph.

(* A product of the u, by their places in rising order. *)
Definition units := list nat.
Definition approximation := list (I.type * units).
Definition model := (approximation * I.type)%type.

Fixpoint times_unit (k : nat) (m : units) := match m with j :: rest => if k <=? j then k :: m else j :: times_unit k rest | [] => [k] end.
Definition times_units (m n : units) := fold_right times_unit n m.

Fixpoint compare_units (m n : units) :=
  match m, n with
  | [], [] => Eq | [], _ => Lt | _, [] => Gt
  | j :: m, k :: n => match j ?= k with Eq => compare_units m n | c => c end
  end%nat.

Fixpoint is_square (m : units) := match m with [] => true | j :: k :: rest => (j =? k) && is_square rest | _ => false end.

Definition signed_unit := hull (I.neg one) one.
Definition unsigned_unit := hull I.zero one.

(* c times a product of the u. *)
Definition enclose_term c (m : units) := match m with [] => c | _ => mul c (if is_square m then unsigned_unit else signed_unit) end.
Definition enclose_terms (p : approximation) := fold_right (fun '(c, m) => add (enclose_term c m)) I.zero p.

(* The error of a chord is nearly a parabola, so the square of the first variable is completed:
   b·u + c·u² = c·(u + m)² + (b − 2·c·m)·u − c·m², for any m. *)
Definition enclose_parabola b c :=
  let m := middle (div b (add c c)) in
  let cm := mul c m in
  I.meet (add (mul b signed_unit) (mul c unsigned_unit))
         (sub (add (mul c (I.sqr prec (add signed_unit m))) (mul (sub b (add cm cm)) signed_unit)) (mul cm m)).

Definition enclose_approximation (p : approximation) :=
  match p with
  | (a, []) :: (b, [O]) :: (c, [O; O]) :: rest => add (add a (enclose_parabola b c)) (enclose_terms rest)
  | _ => enclose_terms p
  end.

Section Models.
  Variable degree : nat.

  Definition put := insert add (fun _ => false) compare_units.
  Definition constant (X : I.type) : approximation := [(X, [])].
  Definition sum (p q : approximation) := fold_right (fun '(c, m) => put c m) q p.
  Definition scale X (p : approximation) : approximation := map (fun '(c, m) => (mul X c, m)) p.
  Definition truncate (most : nat) (p : approximation) :=
    fold_right (fun '(c, m) => if length m <=? most then put c m else put (enclose_term c m) []) [] p.
  Definition product_to most (p q : approximation) := truncate most (multiply_add add mul (fun _ => false) times_units compare_units p q []).
  Definition product := product_to degree.

  (* What is still to be multiplied by h can do with a lower degree. *)
  Fixpoint horner_to (most : nat) (coefficients : list I.type) (h : approximation) :=
    match coefficients with [] => [] | A :: rest => put A [] (product_to most h (horner_to (pred most) rest h)) end.
  Definition horner := horner_to degree.
  Definition compose coefficients (a : model) := horner coefficients (put (I.neg (middle (snd a))) [] (fst a)).

  Definition negate (a : model) : model := (scale (I.neg one) (fst a), I.neg (snd a)).

  Fixpoint repeated_product (p : approximation) (more : nat) := match more with O => p | S more => product p (repeated_product p more) end.

  (* The number of further factors, if the power is a short product. *)
  Definition as_product (odd : bool) (e : Q) := find (fun n => Bool.eqb odd (Nat.odd (S n)) && Qeq_bool e (Z.of_nat (S n) # 1)) (seq 0 8).

  (* relu(a) is a or 0, plus what a has on its lesser side. *)
  Definition relu_approximation (a : model) :=
    let above := maximum (snd a) I.zero in
    let below := maximum (I.neg (snd a)) I.zero in
    if nonnegative (middle (snd a)) then put below [] (fst a) else constant above.

  Definition is_constant (p : approximation) := forallb (fun t => match snd t with [] => true | _ => false end) p.

  Definition power_approximation odd e (a : model) : approximation :=
    let of_positive a := compose (series (power_derivatives e) degree (snd a)) a in
    match as_product odd e with
    | Some more => repeated_product (fst a) more
    | None =>
        if is_constant (fst a) then constant (enclose_power odd e (snd a))
        else if is_plain (negb odd) e then sum (relu_approximation a) (relu_approximation (negate a))
        else if is_positive (snd a) then of_positive a
        else if is_positive (I.neg (snd a)) then scale (if odd then I.neg one else one) (of_positive (negate a))
        else constant (enclose_power odd e (snd a))
    end.

  Definition function_approximation f (a : model) :=
    match (if is_constant (fst a) then None else function_series f degree (snd a)) with
    | Some s => compose s a
    | None => constant (enclose_function f (snd a))
    end.

  Definition with_range (p : approximation) X : model := (p, I.meet X (enclose_approximation p)).

  (* Near its knot a tail has a long series about that, in which nothing cancels. The series is no better on a narrower cell,
     so it serves only while the cube of the distance is less than the cell's width. A logarithm's knot is the unit of both. *)
  Definition is_near f Z H :=
    let H := match f with Ln => div H Z | _ => H end in
    let distance := I.abs (middle H) in
    nonpositive (sub (I.power_int prec distance 3) (add (middle (I.abs (sub H (middle H)))) (of_Q (1 # 2 ^ 24)))).

  (* The distance from a knot is not small, so no step of Horner's rule can do with a lower degree. *)
  Definition off_centre (h : approximation) : list I.type -> approximation := fold_right (fun A rest => put A [] (product h rest)) [].

  Fixpoint quotient (at_knot : nat -> I.type) (inverse whole : approximation) (k : nat) :=
    match k with
    | O => whole
    | S j => product (put (I.neg (div (at_knot j) (of_Z (Z.of_nat (fact j))))) [] (quotient at_knot inverse whole j)) inverse
    end.

  Definition tail_approximation f k Z (a : model) : approximation :=
    let h := (put (I.neg Z) [] (fst a), sub (snd a) Z) in
    if nonzero (snd h) && is_smooth f Z && negb (is_near f Z (snd h)) then
      quotient (derivatives f Z) (power_approximation true (-1) h) (function_approximation f a) k
    else
      let X := hull Z (snd a) in
      if is_smooth f X then off_centre (fst h) (coefficients (derivatives f Z) (derivatives f X) k (Z.of_nat (fact k)) (3 * S degree))
      else constant I.whole.

  (* The curve is a line, plus its distance from that. The line is the chord over the middle of the range. *)
  Definition line_at (ps : list piece) X :=
    match find (fun '(Piece cell _ _) => I.subset (middle X) cell) ps with Some (Piece _ A B) => (middle A, middle B) | None => (middle I.zero, middle I.zero) end.

  Definition approximate_node (n : node) : (node_id -> model) -> approximation :=
    match n with
    | NPolynomial p =>
        let terms := map (fun '(c, m) => (of_Q c, m)) p in
        fun ms => fold_right (fun '(c, m) => sum
          match m with
          | [] => constant c
          | Factor a odd e :: rest =>
              fold_right (fun '(Factor a odd e) => product (power_approximation odd e (ms a))) (scale c (power_approximation odd e (ms a))) rest
          end) [] terms
    | NApply f a => fun ms => function_approximation f (ms a)
    | NPow a b => fun ms =>
        if is_positive (snd (ms a)) then
          function_approximation Exp (with_range (product (fst (ms b)) (function_approximation Ln (ms a)))
                                                 (mul (snd (ms b)) (enclose_function Ln (snd (ms a)))))
        else constant (enclose_abs_power (snd (ms a)) (snd (ms b)))
    | NMax a b => fun ms =>
        let gap := sub (snd (ms a)) (snd (ms b)) in
        if nonnegative gap then fst (ms a) else if nonpositive gap then fst (ms b)
        else sum (fst (ms b)) (relu_approximation (with_range (sum (fst (ms a)) (fst (negate (ms b)))) gap))
    | NSelect m a b => fun ms =>
        if is_positive (snd (ms m)) then fst (ms a) else if nonpositive (snd (ms m)) then fst (ms b) else constant (hull (snd (ms a)) (snd (ms b)))
    | NCurve c s w =>
        if same w (const 1) then
          let ps := pieces c in
          fun ms => let '(A, B) := line_at ps (snd (ms s)) in put (add B (enclose_above_line ps A B (snd (ms s)))) [] (scale A (fst (ms s)))
        else fun _ => constant I.whole
    | NTimesLn a => fun ms =>
        if is_positive (snd (ms a)) then product (fst (ms a)) (function_approximation Ln (ms a)) else constant (enclose_times_ln (snd (ms a)))
    | NTail f k z a => fun ms => tail_approximation f k (snd (ms z)) (ms a)
    | _ => fun ms => constant (enclose_node n (fun a => snd (ms a)))
    end.

  Variable u : nat -> R.
  Hypothesis small : forall k, -1 <= u k <= 1.

  Definition units_value : units -> R := fold_right (fun k v => u k * v) 1.
  Definition approximates := denotes (fun c a => a ∈ c) units_value.
  Definition models (a : model) (v : R) := approximates (fst a) v /\ v ∈ snd a.

  Lemma approximates_eq p v w : approximates p v -> w = v -> approximates p w.
  Proof. apply denotes_eq. Qed.

  Lemma compare_units_value m : forall n, compare_units m n = Eq -> units_value m = units_value n.
  Proof.
    induction m as [|j m IH]; intros [|k n]; simpl; try easy. destruct (Nat.compare_spec j k) as [->| |]; try easy.
    intros. now rewrite (IH n).
  Qed.

  Lemma times_units_value m n : units_value (times_units m n) = units_value m * units_value n.
  Proof.
    induction m as [|k m IH]; simpl; [ring|]. rewrite Rmult_assoc, <- IH. generalize (times_units m n). clear. intros m.
    induction m as [|j m IH]; simpl; trivial. destruct (k <=? j); simpl; rewrite ?IH; ring.
  Qed.

  Lemma signed_unit_in x : -1 <= x <= 1 -> x ∈ signed_unit.
  Proof. intros. apply (convex_in (- (1)) 1); [apply hull_in; left | apply hull_in; right | lra]; enclose. Qed.
  Lemma unsigned_unit_in x : 0 <= x <= 1 -> x ∈ unsigned_unit.
  Proof. intros. apply (convex_in 0 1); [apply hull_in; left | apply hull_in; right | lra]; enclose. Qed.

  Lemma term_in a c m : a ∈ c -> a * units_value m ∈ enclose_term c m.
  Proof.
    assert (Small : forall m, -1 <= units_value m <= 1) by (intros n; induction n as [|k]; simpl; [|specialize (small k)]; nra).
    assert (Square : forall m, is_square m = true -> 0 <= units_value m).
    { fix IH 1. intros [|j [|k rest]]; simpl; try easy; [lra|]. intros [->%Nat.eqb_eq S%IH]%andb_prop. nra. }
    intros H. destruct m; [simpl; now rewrite Rmult_1_r|]. apply mul_in; trivial.
    destruct is_square eqn:S; [apply unsigned_unit_in; split; [now apply Square | apply Small] | apply signed_unit_in, Small].
  Qed.

  Lemma terms_in p v : approximates p v -> v ∈ enclose_terms p.
  Proof. induction 1; subst; simpl; enclose. now apply term_in. Qed.

  Lemma approximation_in p v : approximates p v -> v ∈ enclose_approximation p.
  Proof.
    intros H. assert (Plain := terms_in _ _ H).
    destruct p as [|[A [|]] [|[B [|[|] [|]]] [|[C [|[|] [|[|] [|]]]] rest]]]; try exact Plain. clear Plain.
    inversion_clear H as [|? ? ? a ? ? Ha H1 E]. inversion_clear H1 as [|? ? ? b ? ? Hb H2 E1].
    inversion_clear H2 as [|? ? ? c r ? Hc Hr E2]. apply terms_in in Hr. subst. set (x := u 0%nat).
    assert (X : -1 <= x <= 1) by apply small. assert (Hx := signed_unit_in _ X).
    apply (inside_eq _ (a + (b * x + c * (x * x)) + r)); [|simpl; fold x; ring].
    apply add_in, Hr. apply add_in, meet_in; trivial; [enclose; apply unsigned_unit_in; nra|].
    set (m := middle_value (div B (add C C))).
    apply (inside_eq _ (c * ((x + m) * (x + m)) + (b - (c * m + c * m)) * x - c * m * m)); [|ring].
    unfold m. enclose. apply sqr_in. enclose.
  Qed.

  Lemma put_approximates c m a p v : a ∈ c -> approximates p v -> approximates (put c m p) (a * units_value m + v).
  Proof. apply (insert_denotes add (fun _ => false) compare_units (fun c a => a ∈ c)); auto using add_in, compare_units_value. easy. Qed.

  Lemma shift_approximates c a p v : a ∈ c -> approximates p v -> approximates (put c [] p) (a + v).
  Proof. intros. eapply approximates_eq; [apply put_approximates; eassumption | simpl; ring]. Qed.

  Lemma nil_approximates : approximates [] 0.
  Proof. now constructor. Qed.

  Lemma constant_approximates x X : x ∈ X -> approximates (constant X) x.
  Proof. intros. econstructor; [eassumption | apply nil_approximates | simpl; ring]. Qed.

  Lemma sum_approximates p q v w : approximates p v -> approximates q w -> approximates (sum p q) (v + w).
  Proof. intros Hp Hq. induction Hp; subst; simpl; [now rewrite Rplus_0_l | rewrite Rplus_assoc; now apply put_approximates]. Qed.

  Lemma scale_approximates x X p v : x ∈ X -> approximates p v -> approximates (scale X p) (x * v).
  Proof. intros Hx. induction 1; subst; simpl; econstructor; [ring | apply mul_in; eassumption | eassumption | ring]. Qed.

  Lemma product_to_approximates most p q v w : approximates p v -> approximates q w -> approximates (product_to most p q) (v * w).
  Proof.
    intros Hp Hq. unfold product_to. rewrite <- (Rplus_0_r (v * w)).
    assert (Truncate : forall p v, approximates p v -> approximates (truncate most p) v).
    { induction 1; subst; simpl; [apply nil_approximates|]. destruct Nat.leb; auto using put_approximates, shift_approximates, term_in. }
    apply Truncate, multiply_add_denotes; auto using add_in, mul_in, times_units_value, compare_units_value; [easy | apply nil_approximates].
  Qed.

  Lemma product_approximates p q v w : approximates p v -> approximates q w -> approximates (product p q) (v * w).
  Proof. apply product_to_approximates. Qed.

  Lemma horner_approximates s p h y : approximates p h -> expands h s y -> approximates (horner s p) y.
  Proof.
    intros Hp E. unfold horner. generalize degree.
    induction E; intros most; cbn [horner_to]; [|auto using shift_approximates, product_to_approximates].
    eapply approximates_eq; [apply shift_approximates, product_to_approximates, nil_approximates; eassumption | ring].
  Qed.

  Lemma lessen_approximates c C p v : c ∈ C -> approximates p v -> approximates (put (I.neg C) [] p) (v - c).
  Proof. intros. unfold Rminus. rewrite Rplus_comm. auto using shift_approximates, neg_in. Qed.

  Lemma compose_approximates s a x y : models a x -> expands (x - middle_value (snd a)) s y -> approximates (compose s a) y.
  Proof. intros [Ha _]. now apply horner_approximates, lessen_approximates, Ha; apply middle_in. Qed.

  Lemma negate_models a x : models a x -> models (negate a) (- x).
  Proof.
    intros [Ha Hx]. split; [|now apply neg_in].
    apply (approximates_eq _ _ _ (scale_approximates _ _ _ _ (neg_in _ _ one_in) Ha)). ring.
  Qed.

  Lemma with_range_models p X v : approximates p v -> v ∈ X -> models (with_range p X) v.
  Proof. split; trivial. apply meet_in; auto using approximation_in. Qed.

  Lemma relu_approximates a x : models a x -> approximates (relu_approximation a) (relu x).
  Proof.
    intros [Ha Hx]. unfold relu_approximation. destruct nonnegative; [|apply constant_approximates, maximum_in; enclose].
    replace (relu x) with (Rmax (- x) 0 + x) by (by_relu; lra). apply shift_approximates, Ha. apply maximum_in; enclose.
  Qed.

  Lemma power_approximates odd e a x : models a x -> approximates (power_approximation odd e a) (power odd (Q2R e) x).
  Proof.
    intros M. assert (N := negate_models _ _ M). unfold power_approximation. destruct as_product as [more|] eqn:A.
    { apply find_some in A as [_ [->%eqb_prop ->%Q2R_eqb]%andb_prop]. rewrite Q2R_whole, <- INR_IZR_INZ, power_natural.
      induction more; [simpl; rewrite Rmult_1_r; apply M | apply product_approximates; [apply M | trivial]]. }
    destruct is_constant; [apply constant_approximates, power_in, M|]. destruct is_plain eqn:P.
    { apply andb_prop in P as [->%negb_true_iff ->%Q2R_eqb]. rewrite Q2R_1, power_abs.
      replace (Rabs x) with (relu x + relu (- x)) by (by_relu; split_Rabs; lra). auto using sum_approximates, relu_approximates. }
    destruct (is_positive (snd a)) eqn:Up; [apply (compose_approximates _ _ _ _ M), power_expands, Up; apply M|].
    destruct (is_positive (I.neg _)) eqn:Down; [|apply constant_approximates, power_in, M].
    rewrite <- (Ropp_involutive x), power_opp. apply scale_approximates; [destruct odd; [apply (neg_in 1)|]; apply one_in|].
    apply (compose_approximates _ _ _ _ N), power_expands, Down. apply N.
  Qed.

  Lemma function_approximates f a x : models a x -> approximates (function_approximation f a) (function_value f x).
  Proof.
    intros M. unfold function_approximation. destruct is_constant; [apply constant_approximates, function_in, M|].
    destruct function_series eqn:S; [|apply constant_approximates, function_in, M].
    apply (compose_approximates _ _ _ _ M), (function_expands _ _ _ _ _ (proj2 M) S).
  Qed.

  Lemma off_centre_approximates s p h y : approximates p h -> expands h s y -> approximates (off_centre p s) y.
  Proof.
    intros Hp. induction 1; cbn [off_centre fold_right]; [|auto using shift_approximates, product_approximates].
    eapply approximates_eq; [apply shift_approximates, product_approximates, nil_approximates; eassumption | ring].
  Qed.

  Lemma tail_approximates f k z Z a x : z ∈ Z -> models a x -> approximates (tail_approximation f k Z a) (tail (derivative f) k z x).
  Proof.
    intros Hz M. unfold tail_approximation. set (h := (_, sub _ _)). cbv zeta.
    assert (H : models h (x - z)) by (split; [apply lessen_approximates | apply sub_in]; trivial; apply M).
    destruct andb eqn:Far.
    - apply andb_prop in Far as [[Apart Smooth]%andb_prop _]. assert (N := nonzero_in _ _ Apart (proj2 H)).
      induction k as [|k IH]; cbn [quotient tail]; [rewrite derivative_0; now apply function_approximates|].
      destruct Req_EM_T; [lra|]. unfold Rdiv. rewrite <- power_inverse, <- (Q2R_whole (-1)).
      apply product_approximates, power_approximates, H. apply lessen_approximates, IH. apply (taylor_in _ _ Z); auto using function_differentiates.
    - destruct (is_smooth f (hull _ _)) eqn:Smooth; [|apply constant_approximates, whole_in].
      apply (off_centre_approximates _ _ _ _ (proj1 H)), tail_expands; auto using function_differentiates, hull_in. apply hull_in. right. apply M.
  Qed.

  Lemma node_approximates point env n ms : (forall a, models (ms a) (env a)) -> approximates (approximate_node n ms) (meaning point env n).
  Proof.
    intros M. assert (A := fun a => proj1 (M a)). assert (R := fun a => proj2 (M a)). cbv beta in A, R.
    assert (Plain := constant_approximates _ _ (node_in point env n _ R)).
    destruct n; try exact Plain; clear Plain; cbn [approximate_node meaning].
    - induction p as [|[c m] p IH]; [apply nil_approximates|]. apply sum_approximates, IH. clear IH.
      destruct m as [|[a odd e] m]; [simpl; rewrite Rmult_1_r; apply constant_approximates, of_Q_in|].
      induction m as [|[b k d] m IH]; cbn [fold_right]; eapply approximates_eq;
        [apply scale_approximates, power_approximates, M; apply of_Q_in | | apply product_approximates, IH; apply power_approximates, M |];
        simpl; ring.
    - apply function_approximates, M.
    - destruct is_positive eqn:P; [|apply constant_approximates; enclose]. apply (positive_in (env a)) in P; trivial.
      rewrite <- power_even, power_positive by trivial. apply (function_approximates Exp), with_range_models.
      + apply product_approximates, (function_approximates Ln); trivial.
      + apply mul_in, (function_in Ln); trivial.
    - assert (Gap := sub_in _ _ _ _ (R a) (R b)).
      destruct nonnegative eqn:Up; [rewrite Rmax_left; [apply A | generalize (nonnegative_in _ _ Up Gap); lra]|].
      destruct nonpositive eqn:Down; [rewrite Rmax_right; [apply A | generalize (nonpositive_in _ _ Down Gap); lra]|].
      replace (Rmax (env a) (env b)) with (env b + relu (env a - env b)) by (by_relu; lra).
      apply sum_approximates, relu_approximates, with_range_models; enclose. apply sum_approximates, negate_models; trivial.
    - generalize (positive_in (env m) (snd (ms m))) (nonpositive_in (env m) (snd (ms m))) (R m).
      destruct is_positive, nonpositive, Rlt_dec; intros P N Hm; trivial; try (apply constant_approximates, hull_in; now auto); intuition lra.
    - destruct same eqn:One; [|apply constant_approximates, whole_in]. rewrite (same_value _ _ _ One), eval_const, Q2R_1.
      assert (exists X Y, line_at (pieces c) (snd (ms s)) = (middle X, middle Y)) as (X & Y & ->).
      { unfold line_at. destruct find as [[]|]; eauto. }
      eapply approximates_eq; [apply shift_approximates; [apply add_in, above_line_in | apply scale_approximates]; eauto using middle_in|].
      ring.
    - destruct is_positive; [apply product_approximates, (function_approximates Ln) | apply constant_approximates, times_ln_in]; trivial.
    - now apply tail_approximates.
  Qed.
End Models.

Global Opaque approximate_node with_range.
