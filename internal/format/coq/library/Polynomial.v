(* Polynomials, as sorted lists of coefficients and monomials. The order only lets equal monomials meet; no proof rests on it.
   They are used twice: with exact coefficients in equations, and with intervals in Taylor models. *)
From Epsnet Require Export Power.

Section Generic.
  Context {C M : Type} (plus times : C -> C -> C) (vanishes : C -> bool) (join : M -> M -> M) (order : M -> M -> comparison).

  Fixpoint insert (c : C) (m : M) (p : list (C * M)) :=
    match p with
    | [] => [(c, m)]
    | (d, n) :: rest =>
        match order m n with
        | Lt => (c, m) :: p
        | Eq => let sum := plus c d in if vanishes sum then rest else (sum, n) :: rest
        | Gt => (d, n) :: insert c m rest
        end
    end.

  (* p·q + r *)
  Definition multiply_add (p q r : list (C * M)) :=
    fold_right (fun '(c, m) r => fold_right (fun '(d, n) => insert (times c d) (join m n)) r q) r p.

  Context (means : C -> R -> Prop) (at_point : M -> R).
  Hypothesis plus_means : forall c d a b, means c a -> means d b -> means (plus c d) (a + b).
  Hypothesis times_means : forall c d a b, means c a -> means d b -> means (times c d) (a * b).
  Hypothesis vanishes_means : forall c a, vanishes c = true -> means c a -> a = 0.
  Hypothesis join_at : forall m n, at_point (join m n) = at_point m * at_point n.
  Hypothesis order_at : forall m n, order m n = Eq -> at_point m = at_point n.

  (* The polynomial has the value v, for some choice of what its coefficients mean. *)
  Inductive denotes : list (C * M) -> R -> Prop :=
  | denotes_nil v : v = 0 -> denotes [] v
  | denotes_cons c m p a u v : means c a -> denotes p u -> v = a * at_point m + u -> denotes ((c, m) :: p) v.

  Lemma denotes_eq p u v : denotes p u -> v = u -> denotes p v.
  Proof. now intros H ->. Qed.

  Lemma insert_denotes c m a p v : means c a -> denotes p v -> denotes (insert c m p) (a * at_point m + v).
  Proof.
    intros Hc. induction 1 as [v ->|d n p b u v Hd Hp IH ->]; simpl; [econstructor; eauto; now constructor|].
    destruct order eqn:O.
    - rewrite (order_at _ _ O). assert (S := plus_means _ _ _ _ Hc Hd). destruct vanishes eqn:V.
      + apply (denotes_eq _ _ _ Hp). apply (vanishes_means _ _ V) in S. nra.
      + econstructor; eauto. ring.
    - econstructor; eauto. econstructor; eauto.
    - econstructor; eauto. ring.
  Qed.

  Lemma multiply_add_denotes p q r u v w : denotes p u -> denotes q v -> denotes r w -> denotes (multiply_add p q r) (u * v + w).
  Proof.
    intros Hp Hq Hr. induction Hp as [u ->|c m p a u' u Hc _ IH ->]; simpl; [apply (denotes_eq _ _ _ Hr); ring|].
    replace ((a * at_point m + u') * v + w) with (a * at_point m * v + (u' * v + w)) by ring.
    revert IH. generalize (multiply_add p q r) (u' * v + w). intros s t Hs.
    induction Hq as [v ->|d n q b v' v Hd _ IH ->]; simpl; [apply (denotes_eq _ _ _ Hs); ring|].
    eapply denotes_eq; [apply insert_denotes; eauto|]. rewrite join_at. ring.
  Qed.
End Generic.

(* Exact polynomials. Their variables are the nodes of a graph, and their factors are signed powers of those. *)
Notation node_id := positive (only parsing).
Inductive factor := Factor (n : node_id) (odd : bool) (e : Q).
Definition monomial := list factor.
Definition polynomial := list (Q * monomial).

(* Most fractions here are floats. Cancelling their twos is much quicker than finding a greatest common divisor. *)
Fixpoint cancel_twos (n d : positive) := match n, d with xO n, xO d => cancel_twos n d | _, _ => (n, d) end.
Fixpoint is_power_of_2 (d : positive) := match d with xO d => is_power_of_2 d | xH => true | _ => false end.

Definition reduce (q : Q) : Q :=
  if is_power_of_2 (Qden q) then
    match Qnum q with
    | Z0 => 0%Q
    | Zpos n => let (n, d) := cancel_twos n (Qden q) in Zpos n # d
    | Zneg n => let (n, d) := cancel_twos n (Qden q) in Zneg n # d
    end
  else Qred q.

Lemma reduce_value q : Q2R (reduce q) = Q2R q.
Proof.
  assert (C : forall n d, (fst (cancel_twos n d) * d = n * snd (cancel_twos n d))%positive).
  { induction n; intros [d|d|]; cbn [cancel_twos fst snd]; trivial. specialize (IHn d). lia. }
  apply Qeq_eqR. unfold reduce. destruct is_power_of_2; [|apply Qred_correct].
  destruct q as [[|n|n] d]; cbn [Qnum Qden]; [easy | |]; specialize (C n d); destruct cancel_twos; unfold Qeq; simpl in *; congruence.
Qed.

Definition sum_Q p q := reduce (p + q).
Definition product_Q p q := reduce (p * q).
Lemma sum_Q_value p q : Q2R (sum_Q p q) = Q2R p + Q2R q.
Proof. unfold sum_Q. rewrite reduce_value. apply Q2R_plus. Qed.
Lemma product_Q_value p q : Q2R (product_Q p q) = Q2R p * Q2R q.
Proof. unfold product_Q. rewrite reduce_value. apply Q2R_mult. Qed.

Fixpoint times_factor (f : factor) (m : monomial) : monomial :=
  match f, m with
  | _, [] => [f]
  | Factor a j d, Factor b k e :: rest =>
      match Pos.compare a b with
      | Lt => f :: m
      | Eq => Factor b (xorb j k) (sum_Q d e) :: rest
      | Gt => Factor b k e :: times_factor f rest
      end
  end.
Definition times_monomial (m n : monomial) := fold_right times_factor n m.

Fixpoint compare_monomials (m n : monomial) : comparison :=
  match m, n with
  | [], [] => Eq | [], _ => Lt | _, [] => Gt
  | Factor a j d :: m, Factor b k e :: n =>
      match Pos.compare a b with
      | Eq => if Bool.eqb j k then match Qcompare d e with Eq => compare_monomials m n | c => c end else if j then Gt else Lt
      | c => c
      end
  end.

Definition is_0 (q : Q) := match Qnum q with Z0 => true | _ => false end.
Lemma is_0_value q : is_0 q = true -> Q2R q = 0.
Proof. unfold is_0, Q2R. destruct (Qnum q); try easy. intros. ring. Qed.

Definition fused : polynomial -> polynomial -> polynomial -> polynomial :=
  multiply_add sum_Q product_Q is_0 times_monomial compare_monomials.

Definition const (q : Q) : polynomial := [(q, [])].
Definition raised (n : node_id) odd e : polynomial := [(1%Q, [Factor n odd e])].
Definition var (n : node_id) := raised n true 1.
Definition times p q := fused p q [].
Definition plus p q := fused (const 1) p q.
Definition minus p q := fused (const (-1)) q p.
Definition same (p q : polynomial) := forallb (fun t => is_0 (fst t)) (minus (plus p []) q).

Declare Scope polynomial_scope.
Delimit Scope polynomial_scope with poly.
Bind Scope polynomial_scope with polynomial.
Infix "+" := plus : polynomial_scope.
Infix "-" := minus : polynomial_scope.
Infix "*" := times : polynomial_scope.

Section Values.
  Variable env : node_id -> R.

  Definition monomial_value := fold_right (fun '(Factor n odd e) v => power odd (Q2R e) (env n) * v) 1.
  Definition eval : polynomial -> R := fold_right (fun '(c, m) v => Q2R c * monomial_value m + v) 0.

  Lemma times_monomial_value m n : monomial_value (times_monomial m n) = monomial_value m * monomial_value n.
  Proof.
    induction m as [|[a j d] m IH]; simpl; [ring|]. rewrite Rmult_assoc, <- IH. generalize (times_monomial m n). clear.
    induction m as [|[b k e] m IH]; simpl; trivial.
    destruct (Pos.compare_spec a b) as [->| |]; simpl; rewrite ?IH, ?sum_Q_value, ?power_add; ring.
  Qed.

  Lemma compare_monomials_value m : forall n, compare_monomials m n = Eq -> monomial_value m = monomial_value n.
  Proof.
    induction m as [|[a j d] m IH]; intros [|[b k e] n]; simpl; try easy.
    destruct (Pos.compare_spec a b) as [->| |]; try easy. destruct (eqb_spec j k) as [->|]; [|now destruct j].
    destruct (Qcompare_spec d e) as [E| |]; try easy. intros. now rewrite (Qeq_eqR _ _ E), (IH n).
  Qed.

  Lemma eval_fused p q r : eval (fused p q r) = eval p * eval q + eval r.
  Proof.
    set (D := denotes (fun c a => a = Q2R c) monomial_value).
    assert (To : forall p, D p (eval p)) by (intros s; induction s as [|[]]; econstructor; eauto).
    assert (From : forall p v, D p v -> eval p = v) by (induction 1; simpl; subst; trivial).
    apply From, multiply_add_denotes; try apply To; intros; subst;
      auto using times_monomial_value, compare_monomials_value, is_0_value, sum_Q_value, product_Q_value, eq_sym.
  Qed.

  Lemma eval_const q : eval (const q) = Q2R q.
  Proof. simpl. ring. Qed.
  Lemma eval_raised n odd e : eval (raised n odd e) = power odd (Q2R e) (env n).
  Proof. simpl. rewrite Q2R_1. ring. Qed.
  Lemma eval_var n : eval (var n) = env n.
  Proof. unfold var. now rewrite eval_raised, Q2R_1, power_1. Qed.
  Lemma eval_times p q : eval (p * q) = eval p * eval q.
  Proof. unfold times. rewrite eval_fused. simpl. ring. Qed.
  Lemma eval_plus p q : eval (p + q) = eval p + eval q.
  Proof. unfold plus. rewrite eval_fused, eval_const, Q2R_1. ring. Qed.
  Lemma eval_minus p q : eval (p - q) = eval p - eval q.
  Proof. unfold minus. rewrite eval_fused, eval_const, Q2R_whole. ring. Qed.
  Lemma eval_nil : eval [] = 0.
  Proof. trivial. Qed.

  Lemma same_value p q : same p q = true -> eval p = eval q.
  Proof.
    unfold same. intros H. apply Rminus_diag_uniq. replace (eval p) with (eval (p + [])) by (rewrite eval_plus; simpl; ring).
    rewrite <- eval_minus. induction (p + [] - q)%poly as [|[c m] r IH]; simpl in *; trivial.
    passed. rewrite IH, is_0_value by trivial. ring.
  Qed.
End Values.

Global Hint Rewrite eval_fused eval_const eval_raised eval_var eval_times eval_plus eval_minus eval_nil Q2R_whole : eval.
Global Opaque fused const raised var times plus minus same.

(* Ranges enclose every node. A bound makes an enclosure of them; its work on fractions is done once, before it is given any. *)
Definition ranges := node_id -> I.type.
Definition encloses (env : node_id -> R) (rs : ranges) := forall n, env n ∈ rs n.
Definition bounds env (v : R) (bound : ranges -> I.type) := forall rs, encloses env rs -> v ∈ bound rs.

Definition enclose_polynomial (p : polynomial) : ranges -> I.type :=
  let terms := map (fun '(c, m) => (of_Q c, m)) p in
  fun rs => fold_right (fun '(c, m) => add (fold_right (fun '(Factor n odd e) => mul (enclose_power odd e (rs n))) c m)) I.zero terms.

Lemma polynomial_in env p rs : encloses env rs -> eval env p ∈ enclose_polynomial p rs.
Proof.
  intros H. unfold enclose_polynomial. induction p as [|[c m] p IH]; simpl; enclose. clear IH.
  induction m as [|[n odd e] m IH]; simpl; [rewrite Rmult_1_r; enclose|].
  eapply inside_eq; [apply mul_in; [apply power_in, H | exact IH] | ring].
Qed.

Global Opaque enclose_polynomial.
Global Hint Resolve polynomial_in : enclose.
