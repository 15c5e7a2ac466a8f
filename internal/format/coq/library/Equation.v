(* Equations. Each is a polynomial in the nodes that is 0. A rule makes one; if its tests fail, it makes 0 = 0. *)
From Epsnet Require Export Angle.

(* An equation is a node's definition, or one that a step has stored under a number. *)
Inductive reference := Def (n : node_id) | Eqn (k : positive).
Definition equations := reference -> polynomial.
Definition all_hold env (es : equations) := forall r, eval env (es r) = 0.

Definition indicator (n : node_id) := raised n false 0.

Definition definition (g : graph) (n : node_id) : polynomial :=
  match node_at g n with
  | Some (NPolynomial p) => var n - p
  | Some (NRatio s w _) => var w * var n - indicator w * var s
  | _ => []
  end.

Lemma indicator_value env n : eval env (indicator n) = if Req_EM_T (env n) 0 then 0 else 1.
Proof.
  unfold indicator. rewrite eval_raised, Q2R_0. destruct Req_EM_T as [->|]; [apply power_0 | now apply power_indicator].
Qed.

Lemma definition_holds point env g n : satisfies point env g -> eval env (definition g n) = 0.
Proof.
  intros S. unfold definition. destruct node_at as [[]|] eqn:N; trivial; autorewrite with eval; rewrite (S _ _ N); simpl; [ring|].
  rewrite indicator_value. destruct Req_EM_T as [->|]; now field.
Qed.

(* One part of a combination: a multiple of an equation, or the multiple that takes a node out of the sum so far. *)
Inductive part := Times (p : polynomial) (r : reference) | Cancel (n : node_id) (r : reference).

Definition coefficient (n : node_id) (p : polynomial) : Q :=
  match find (fun t => match compare_monomials (snd t) [Factor n true 1] with Eq => true | _ => false end) p with Some t => fst t | None => 0 end.

Definition combine (es : equations) (parts : list part) : polynomial :=
  fold_left (fun sum part =>
    match part with
    | Times p r => fused p (es r) sum
    | Cancel n r => fused (const (reduce (- coefficient n sum / coefficient n (es r)))) (es r) sum
    end) parts [].

Lemma combine_holds env es parts : all_hold env es -> eval env (combine es parts) = 0.
Proof.
  intros H. unfold combine. generalize (eval_nil env). generalize (@nil (Q * monomial)).
  induction parts as [|[] parts IH]; intros sum Z; trivial; apply IH; rewrite eval_fused, H, Z; ring.
Qed.

Inductive rule :=
| Combine (parts : list part)
| Raise (r : reference) (odd : bool) (e : Q)
| Nonzero (a : node_id) | Nonnegative (a : node_id) | Nonpositive (a : node_id) | Absurd (a : node_id)
| Congruent (m n : node_id) (guard : polynomial) (agreements : list reference)
| Kink (n difference : node_id)
| Choose (n : node_id) (strict : reference)
| ExpOfSum (n : node_id) (factors : list (node_id * Q)) (r : reference)
| ExpOfLn (n : node_id) (strict : reference) | LnOfExp (n : node_id)
| PowByLn (n exponential : node_id) (ln : node_id) (exponent strict : reference)
| Pythagoras (sine cosine : node_id)
| Angles (n : node_id) (turns : list (node_id * bool)) (level : reference)
| RightAngles (n pi : node_id) (count : Z) (r : reference)
| TimesLn (n ln : node_id) | Taylor (n gap value at_knot other : node_id)
| Numerator (ratio : node_id) (hi : Q) (below above : node_id).

Definition when (test : bool) (p : polynomial) : polynomial := if test then p else [].

Lemma when_holds env test p : (test = true -> eval env p = 0) -> eval env (when test p) = 0.
Proof. destruct test; auto. Qed.

(* The signed power of a monomial. Its coefficient must be 1 in size, unless the power is whole. *)
Definition raise_term (odd : bool) (e : Q) '((c, m) : Q * monomial) : option (Q * monomial) :=
  let factors := map (fun '(Factor n j d) => Factor n (j && odd) (product_Q d e)) m in
  let size := if Qle_bool 0 c then c else (- c)%Q in
  let signed q := if odd && negb (Qle_bool 0 c) then (- q)%Q else q in
  if Qeq_bool size 1 then Some (signed 1%Q, factors)
  else if (Qden e =? 1)%positive && negb (Qle_bool size 0) then Some (signed (size ^ Qnum e)%Q, factors)
  else None.

Lemma raise_term_value env odd e t t' : raise_term odd e t = Some t' -> eval env [t'] = power odd (Q2R e) (eval env [t]).
Proof.
  destruct t as [c m]. unfold raise_term. set (size := if Qle_bool 0 c then c else (- c)%Q). set (factors := map _ m).
  assert (M : monomial_value env factors = power odd (Q2R e) (monomial_value env m)).
  { unfold factors. clear. induction m as [|[n j d] m IH]; simpl; [now rewrite power_of_1|].
    now rewrite IH, power_mul, power_power, product_Q_value. }
  assert (Signed : forall q, Q2R q = power odd (Q2R e) (Q2R size) ->
    eval env [(if odd && negb (Qle_bool 0 c) then (- q)%Q else q, factors)] = power odd (Q2R e) (eval env [(c, m)])).
  { intros q E. simpl. rewrite !Rplus_0_r, power_mul, M. f_equal. unfold size in E.
    destruct Qle_bool, odd; simpl; rewrite ?Q2R_opp, ?power_opp in *; lra. }
  destruct Qeq_bool eqn:One; [intros [= <-]; apply Signed; now rewrite (Q2R_eqb _ _ One), Q2R_1, power_of_1|].
  destruct (_ && _) eqn:Whole in |- * at 1; [|easy]. apply andb_prop in Whole as [D%Pos.eqb_eq P%negb_true_iff].
  intros [= <-]. apply Signed. assert (L := Qle_bool_value size 0). rewrite P, Q2R_0 in L.
  destruct e as [n d]. simpl in D. subst d. rewrite power_positive, Q2R_whole, <- powerRZ_Rpower by trivial.
  apply RMicromega.Q2RpowerRZ. left. intros Z%Qeq_eqR. rewrite Q2R_0 in Z. lra.
Qed.

(* From s + t = 0, for two monomials, that s and −t have the same signed power. *)
Definition raise (odd : bool) (e : Q) (p : polynomial) : polynomial :=
  match p with
  | [s; (c, m)] => match raise_term odd e s, raise_term odd e ((- c)%Q, m) with Some s, Some t => minus [s] [t] | _, _ => [] end
  | _ => []
  end.

Lemma raise_holds env odd e p : eval env p = 0 -> eval env (raise odd e p) = 0.
Proof.
  destruct p as [|s [|[c m] [|]]]; trivial. intros H. unfold raise.
  destruct (raise_term odd e s) eqn:S; trivial. destruct (raise_term odd e (_, m)) eqn:T; trivial.
  rewrite eval_minus, (raise_term_value _ _ _ _ _ S), (raise_term_value _ _ _ _ _ T). apply Rminus_diag_eq. f_equal.
  destruct s. simpl in *. rewrite Q2R_opp. lra.
Qed.

Definition Q_eq_dec (p q : Q) : {p = q} + {p <> q}.
Proof. decide equality; [apply Pos.eq_dec | apply Z.eq_dec]. Defined.
Definition curve_eq_dec (c d : curve) : {c = d} + {c <> d}.
Proof. decide equality; try apply Q_eq_dec. apply list_eq_dec. decide equality; apply Q_eq_dec. Defined.
Definition function_eq_dec (f h : function) : {f = h} + {f <> h}.
Proof. decide equality. Defined.

(* The pairs of arguments of two nodes that have the same operation. *)
Definition paired (m n : node) : option (list (polynomial * polynomial)) :=
  match m, n with
  | NApply f a, NApply h b => if function_eq_dec f h then Some [(var a, var b)] else None
  | NPow a b, NPow c d | NMax a b, NMax c d => Some [(var a, var c); (var b, var d)]
  | NSelect a b c, NSelect d e f => Some [(var a, var d); (var b, var e); (var c, var f)]
  | NCurve c s w, NCurve d t v => if curve_eq_dec c d then Some [(var s, var t); (w, v)] else None
  | NTimesLn a, NTimesLn b => Some [(var a, var b)]
  | NTail f j y a, NTail h k z b => if function_eq_dec f h then if Nat.eq_dec j k then Some [(var y, var z); (var a, var b)] else None else None
  | _, _ => None
  end.

Lemma paired_meaning point env m n pairs : paired m n = Some pairs ->
  Forall (fun pair => eval env (fst pair) = eval env (snd pair)) pairs -> meaning point env m = meaning point env n.
Proof.
  destruct m, n; try easy; cbn [paired meaning]; try destruct function_eq_dec; try destruct curve_eq_dec; try destruct Nat.eq_dec; try easy;
    intros [= <-]; rewrite !Forall_cons_iff; cbn [fst snd]; rewrite !eval_var; intros H; decompose [and] H; subst;
    repeat match goal with E : _ = _ |- _ => rewrite E; clear E end; trivial.
Qed.

Fixpoint all_pairs {A B} (test : A -> B -> bool) (l : list A) (k : list B) :=
  match l, k with [], [] => true | a :: l, b :: k => test a b && all_pairs test l k | _, _ => false end.

Section Rules.
  Variables (g : graph) (rs : ranges) (es : equations).

  Definition says (r : reference) (p : polynomial) := same (es r) p.
  Definition is_nonzero (a : node_id) (strict : reference) := nonzero (rs a) || says strict (indicator a - const 1).
  Definition is_above_0 (a : node_id) (strict : reference) := nonnegative (rs a) && is_nonzero a strict.

  Definition argument_of (f : function) (n : node_id) : option node_id :=
    match node_at g n with Some (NApply h a) => if function_eq_dec f h then Some a else None | _ => None end.

  Definition applies (f : function) (a n : node_id) := match argument_of f n with Some b => Pos.eqb a b | None => false end.

  Definition is_companion (f : function) (z n : node_id) :=
    match f with Sin => applies Cos z n | Cos => applies Sin z n | Atan => defines g n (var z * var z + const 1) | _ => Pos.eqb n z end.

  (* For exponentials and their exponents, the sum of their arguments and the product of their powers. *)
  Fixpoint exp_parts (factors : list (node_id * Q)) : polynomial * polynomial :=
    match factors with
    | [] => ([], const 1)
    | (n, e) :: rest =>
        let (sum, product) := exp_parts rest in
        match argument_of Exp n with Some a => (const e * var a + sum, raised n false e * product)%poly | None => (sum, product) end
    end.

  (* The ratio's sector is from its value at the apex to hi, and the nodes below and above show that s lies within it. *)
  Definition sector (ratio : node_id) (hi : Q) (below above : node_id) : option (node_id * node_id * Q) :=
    match node_at g ratio with
    | Some (NRatio s w lo) =>
        if negb (Qle_bool hi lo) && defines g below (var s - const lo * var w) && defines g above (const hi * var w - var s) &&
           nonnegative (rs below) && nonnegative (rs above)
        then Some (s, w, lo) else None
    | _ => None
    end.

  Definition conclude (r : rule) : polynomial :=
    match r with
    | Combine parts => combine es parts
    | Raise r odd e => raise odd e (es r)
    | Nonzero a => when (nonzero (rs a)) (indicator a - const 1)
    | Nonnegative a => when (nonnegative (rs a)) (raised a true 0 - indicator a)
    | Nonpositive a => when (nonpositive (rs a)) (raised a true 0 + indicator a)
    | Absurd a => when (I.is_empty (rs a)) (const 1)
    | Congruent m n guard references =>
        match node_at g m, node_at g n with
        | Some a, Some b =>
            match paired a b with
            | Some pairs => when (all_pairs (fun pair r => says r (guard * (fst pair - snd pair))) pairs references) (guard * (var m - var n))
            | None => []
            end
        | _, _ => []
        end
    | Kink n d =>
        match node_at g n with
        | Some (NMax a b) => when (defines g d (var a - var b)) (var n - const (1 # 2) * (var a + var b + raised d false 1))
        | _ => []
        end
    | Choose n strict =>
        match node_at g n with
        | Some (NSelect m a b) => if nonpositive (rs m) then var n - var b else when (is_above_0 m strict) (var n - var a)
        | _ => []
        end
    | ExpOfSum n factors r =>
        match argument_of Exp n with
        | Some a => let (sum, product) := exp_parts factors in when (says r (var a - sum)) (var n - product)
        | None => []
        end
    | ExpOfLn n strict =>
        match option_map (argument_of Ln) (argument_of Exp n) with Some (Some a) => when (is_above_0 a strict) (var n - var a) | _ => [] end
    | LnOfExp n => match option_map (argument_of Exp) (argument_of Ln n) with Some (Some a) => var n - var a | _ => [] end
    | PowByLn n exponential ln exponent strict =>
        match node_at g n, argument_of Exp exponential, argument_of Ln ln with
        | Some (NPow a b), Some c, Some a' =>
            when (Pos.eqb a a' && is_above_0 a strict && says exponent (var c - var b * var ln)) (var n - var exponential)
        | _, _, _ => []
        end
    | Pythagoras s c =>
        match argument_of Sin s, argument_of Cos c with
        | Some a, Some b => when (Pos.eqb a b) (var s * var s + var c * var c - const 1)
        | _, _ => []
        end
    | Angles n turns level =>
        let d := total_direction g turns in
        when (defines g n (angle d) && says level (up d) && is_positive (sub (I.pi prec) (I.abs (rs n)))) (var n)
    | RightAngles n pi count r =>
        match node_at g n, node_at g pi with
        | Some (NApply f a), Some NPi =>
            let is value := when (says r (var a - const (count # 2) * var pi)) (var n - const (value # 1)) in
            match f with Sin => is (fst (right_angles count)) | Cos => is (snd (right_angles count)) | _ => [] end
        | _, _ => []
        end
    | TimesLn n ln => match node_at g n with Some (NTimesLn a) => when (applies Ln a ln) (var n - var a * var ln) | _ => [] end
    | Taylor n gap value at_knot other =>
        match node_at g n with
        | Some (NTail f k z a) =>
            match with_first_terms (exact_derivative f z at_knot other) (var gap) k (var n) with
            | Some whole =>
                when (defines g gap (var a - var z) && applies f a value && applies f z at_knot && is_companion f z other && is_smooth f (rs z))
                     (whole - var value)
            | None => []
            end
        | _ => []
        end
    | Numerator ratio hi below above => match sector ratio hi below above with Some (s, w, _) => var w * var ratio - var s | None => [] end
    end%poly.

  Variables (point : nat -> R) (env : node_id -> R).
  Hypotheses (Satisfies : satisfies point env g) (Encloses : encloses env rs) (Hold : all_hold env es).

  Lemma says_value r p : says r p = true -> eval env p = 0.
  Proof. intros <-%(same_value env). apply Hold. Qed.

  Lemma is_nonzero_value a strict : is_nonzero a strict = true -> env a <> 0.
  Proof.
    intros [N|H%says_value]%orb_prop; [exact (nonzero_in _ _ N (Encloses a))|].
    autorewrite with eval in H. rewrite indicator_value in H. destruct Req_EM_T; lra.
  Qed.

  Lemma is_above_0_value a strict : is_above_0 a strict = true -> 0 < env a.
  Proof. intros [N Z%is_nonzero_value]%andb_prop. apply (nonnegative_in (env a)) in N; [lra | trivial]. Qed.

  Lemma argument_value f n a : argument_of f n = Some a -> env n = function_value f (env a).
  Proof.
    unfold argument_of. destruct node_at as [[]|] eqn:N; try easy. destruct function_eq_dec as [->|]; [|easy].
    intros [= <-]. apply (Satisfies _ _ N).
  Qed.

  Lemma applies_value f a n : applies f a n = true -> env n = function_value f (env a).
  Proof. unfold applies. destruct argument_of eqn:A; [|easy]. intros ->%Pos.eqb_eq. now apply argument_value. Qed.

  Lemma companion_value f z n : is_companion f z n = true -> env n = companion f (env z).
  Proof.
    destruct f; try (now intros ->%Pos.eqb_eq); try apply applies_value. intros ->%(defines_value _ _ _ _ _ Satisfies).
    now rewrite eval_plus, eval_times, eval_var, eval_const, Q2R_1.
  Qed.

  Lemma exp_parts_value factors : exp (eval env (fst (exp_parts factors))) = eval env (snd (exp_parts factors)).
  Proof.
    induction factors as [|[n e] rest IH]; cbn [exp_parts fst snd]; [autorewrite with eval; apply exp_0|].
    destruct exp_parts. destruct argument_of eqn:A; trivial. cbn [fst snd] in *. autorewrite with eval.
    rewrite exp_plus, IH, (argument_value _ _ _ A), power_positive by apply exp_pos. unfold Rpower. simpl. now rewrite ln_exp.
  Qed.

  (* The two sides add up to (hi − lo)·w, so w ≥ 0. Where w = 0, they show that s = 0. *)
  Lemma sector_value ratio hi below above s w lo : sector ratio hi below above = Some (s, w, lo) ->
    env w * env ratio = env s /\ Q2R lo <= env ratio <= Q2R hi.
  Proof.
    unfold sector. destruct node_at as [[]|] eqn:N; try easy. destruct andb eqn:Tests; [|easy]. intros [= -> -> ->].
    rewrite !andb_true_iff, negb_true_iff in Tests. destruct Tests as ((((Order & Db) & Da) & Hb) & Ha).
    apply (nonnegative_in (env below)) in Hb; trivial. apply (nonnegative_in (env above)) in Ha; trivial.
    rewrite (defines_value _ _ _ _ _ Satisfies Db) in Hb. rewrite (defines_value _ _ _ _ _ Satisfies Da) in Ha.
    autorewrite with eval in Ha, Hb. assert (L := Qle_bool_value hi lo). rewrite Order in L. rewrite (Satisfies _ _ N). simpl.
    destruct Req_EM_T as [Z|Z]; [rewrite Z in *; lra|].
    assert (0 < env w) by nra. assert (env w * (env s / env w) = env s) by now field. nra.
  Qed.

  Lemma conclude_holds r : eval env (conclude r) = 0.
  Proof.
    destruct r; cbn [conclude].
    - now apply combine_holds.
    - apply raise_holds, Hold.
    - apply when_holds. intros N%(nonzero_in (env a)); trivial. autorewrite with eval. rewrite indicator_value. destruct Req_EM_T; lra.
    - apply when_holds. intros N%(nonnegative_in (env a)); trivial. unfold indicator. autorewrite with eval. by_sign (env a); lra.
    - apply when_holds. intros N%(nonpositive_in (env a)); trivial. unfold indicator. autorewrite with eval. by_sign (env a); lra.
    - now rewrite (not_empty_in (env a)).
    - destruct (node_at g m) as [a|] eqn:M; trivial. destruct (node_at g n) as [b|] eqn:N; trivial.
      destruct paired as [pairs|] eqn:P; trivial. apply when_holds. intros All. autorewrite with eval.
      destruct (Req_dec (eval env guard) 0) as [->|G]; [ring|].
      rewrite (Satisfies _ _ M), (Satisfies _ _ N), (paired_meaning _ _ _ _ _ P); [ring|]. clear P. revert agreements All.
      induction pairs as [|pair pairs IH]; intros [|r references]; try easy. intros [E%says_value Rest]%andb_prop.
      constructor; eauto. autorewrite with eval in E. nra.
    - destruct node_at as [[]|] eqn:N; trivial. apply when_holds. intros D%(defines_value _ _ _ _ _ Satisfies).
      autorewrite with eval in *. rewrite (Satisfies _ _ N), D, power_abs. unfold Q2R. simpl. by_relu; split_Rabs; lra.
    - destruct node_at as [[]|] eqn:N; trivial.
      destruct nonpositive eqn:S; [apply (nonpositive_in (env m)) in S; trivial | apply when_holds; intros P%is_above_0_value];
        autorewrite with eval; rewrite (Satisfies _ _ N); simpl; destruct Rlt_dec; lra.
    - destruct argument_of as [a|] eqn:A; trivial. assert (E := exp_parts_value factors). destruct exp_parts.
      apply when_holds. intros S%says_value. autorewrite with eval in *. rewrite (argument_value _ _ _ A).
      cbn [fst snd function_value] in *. rewrite <- E. apply Rminus_diag_eq. f_equal. lra.
    - destruct (argument_of Exp n) eqn:A; trivial. cbn [option_map]. destruct (argument_of Ln) eqn:B; trivial.
      apply when_holds. intros P%is_above_0_value. autorewrite with eval.
      rewrite (argument_value _ _ _ A), (argument_value _ _ _ B). simpl. rewrite exp_ln; lra.
    - destruct (argument_of Ln n) eqn:A; trivial. cbn [option_map]. destruct (argument_of Exp) eqn:B; trivial.
      autorewrite with eval. rewrite (argument_value _ _ _ A), (argument_value _ _ _ B). simpl. rewrite ln_exp. ring.
    - destruct node_at as [[]|] eqn:N; trivial. destruct (argument_of Exp) eqn:A; trivial. destruct (argument_of Ln) eqn:B; trivial.
      apply when_holds. intros [[<-%Pos.eqb_eq P%is_above_0_value]%andb_prop S%says_value]%andb_prop. autorewrite with eval in *.
      rewrite (Satisfies _ _ N), (argument_value _ _ _ A). rewrite (argument_value _ _ _ B) in S. simpl in *.
      rewrite <- power_even, power_positive by trivial. apply Rminus_diag_eq. unfold Rpower. f_equal. lra.
    - destruct (argument_of Sin) as [a|] eqn:A; trivial. destruct (argument_of Cos) eqn:B; trivial. apply when_holds. intros <-%Pos.eqb_eq.
      autorewrite with eval. rewrite (argument_value _ _ _ A), (argument_value _ _ _ B). simpl. generalize (sin2_cos2 (env a)). unfold Rsqr. lra.
    - apply when_holds. intros [[D%(defines_value _ _ _ _ _ Satisfies) Level%says_value]%andb_prop Small]%andb_prop.
      apply (positive_in (PI - Rabs (env n))) in Small; [|enclose]. rewrite eval_var, D in *. apply (level_angle point); trivial. lra.
    - destruct (node_at g n) as [[]|] eqn:N; trivial. destruct (node_at g pi) as [[]|] eqn:P; trivial.
      destruct (right_angles_value count) as [Sine Cosine]. apply Satisfies in N, P.
      destruct f; trivial; apply when_holds; intros E%says_value; rewrite eval_minus, eval_times, !eval_var, eval_const, P in E;
        rewrite eval_minus, eval_var, eval_const, Q2R_whole, N, <- ?Sine, <- ?Cosine; apply Rminus_diag_eq; simpl; f_equal; now apply Rminus_diag_uniq.
    - destruct node_at as [[]|] eqn:N; trivial. apply when_holds. intros L%applies_value.
      rewrite eval_minus, eval_times, !eval_var, (Satisfies _ _ N), L. now apply Rminus_diag_eq.
    - destruct node_at as [[]|] eqn:N; trivial. destruct with_first_terms eqn:W; trivial. apply when_holds.
      intros [[[[Gap%(defines_value _ _ _ _ _ Satisfies) Value%applies_value]%andb_prop Knot%applies_value]%andb_prop Other%companion_value]%andb_prop
              Smooth]%andb_prop.
      rewrite eval_minus, !eval_var in *. rewrite Value, <- derivative_0. apply Rminus_diag_eq.
      refine (with_first_terms_value _ _ (env knot) _ _ _ _ _ _ _ _ W _); rewrite ?eval_var; [|exact Gap | exact (Satisfies _ _ N)].
      intros j d E. apply (exact_derivative_value _ _ _ _ _ _ _ E); trivial. intros ->. exact (positive_in _ _ Smooth (Encloses _)).
    - destruct sector as [[[s w] lo]|] eqn:S; trivial. apply sector_value in S. autorewrite with eval. lra.
  Qed.
End Rules.

Global Opaque conclude definition indicator.
