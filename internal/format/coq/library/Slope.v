(* Slopes. If two nodes are one function F of two others, they differ by a slope of F times the difference of those.
   The slopes are bounded by branch and bound on Taylor models of F′, since a smooth network's large weights cancel there too. *)
From Epsnet Require Export Equation.

(* A function of one variable, as a tree. *)
Inductive shape :=
| SVariable | SNumber (q : Q) | SAdd (a b : shape) | SMul (a b : shape) | SMax (a b : shape)
| SPower (odd : bool) (e : Q) (a : shape) | SApply (f : special) (a : shape).

Fixpoint shape_value (f : shape) (x : R) : R :=
  match f with
  | SVariable => x | SNumber q => Q2R q
  | SAdd a b => shape_value a x + shape_value b x | SMul a b => shape_value a x * shape_value b x
  | SMax a b => Rmax (shape_value a x) (shape_value b x)
  | SPower odd e a => power odd (Q2R e) (shape_value a x) | SApply h a => special_value h (shape_value a x)
  end.

Definition shape_eq_dec (a b : shape) : {a = b} + {a <> b}.
Proof. decide equality; auto using Q_eq_dec, bool_dec. decide equality. apply function_eq_dec. Defined.

Definition is_number (f : shape) (q : Q) := match f with SNumber p => Qeq_bool p q | _ => false end.
Definition shape_sum a b := if is_number b 0 then a else SAdd a b.
Definition shape_product a b := if is_number b 1 then a else SMul a b.

(* Whole powers and absolute values are written out, so that SPower needs a slope only where its base is positive. *)
Definition shape_power odd e a :=
  match as_product odd e with
  | Some more => Nat.iter more (SMul a) a
  | None => if is_plain (negb odd) e then SMax a (SMul a (SNumber (-1))) else SPower odd e a
  end.

Lemma is_number_value f q x : is_number f q = true -> shape_value f x = Q2R q.
Proof. destruct f; try easy. apply Q2R_eqb. Qed.
Lemma shape_sum_value a b x : shape_value (shape_sum a b) x = shape_value a x + shape_value b x.
Proof. unfold shape_sum. destruct is_number eqn:N; trivial. rewrite (is_number_value _ _ _ N), Q2R_0. ring. Qed.
Lemma shape_product_value a b x : shape_value (shape_product a b) x = shape_value a x * shape_value b x.
Proof. unfold shape_product. destruct is_number eqn:N; trivial. rewrite (is_number_value _ _ _ N), Q2R_1. ring. Qed.

Lemma shape_power_value odd e a x : shape_value (shape_power odd e a) x = power odd (Q2R e) (shape_value a x).
Proof.
  unfold shape_power. destruct as_product as [more|] eqn:A.
  { apply find_some in A as [_ [->%eqb_prop ->%Q2R_eqb]%andb_prop]. rewrite Q2R_whole, <- INR_IZR_INZ, power_natural.
    induction more as [|more IH]; simpl in *; [ring | now f_equal]. }
  destruct is_plain eqn:P; trivial. apply andb_prop in P as [->%negb_true_iff ->%Q2R_eqb]. cbn [shape_value].
  rewrite Q2R_1, Q2R_whole, power_abs. by_relu; split_Rabs; lra.
Qed.

Definition both {A} (join : A -> A -> A) (a b : option A) := match a, b with Some a, Some b => Some (join a b) | _, _ => None end.

(* A node as a function of the node s, if it is one and lies no deeper than the fuel. *)
Fixpoint shape_of (g : graph) (s : node_id) (fuel : nat) (n : node_id) : option shape :=
  if Pos.eqb n s then Some SVariable
  else match fuel, node_at g n with
       | S fuel, Some found =>
           match as_special g found, found with
           | Some (c, h, z), _ => option_map (fun a => shape_product (SApply h a) (SNumber c)) (shape_of g s fuel z)
           | None, NPolynomial p =>
               let times '(Factor a odd e) := both shape_product (option_map (shape_power odd e) (shape_of g s fuel a)) in
               fold_right (fun '(c, m) => both shape_sum (fold_right times (Some (SNumber c)) m)) (Some (SNumber 0)) p
           | None, NApply f a => option_map (SApply (Plain f)) (shape_of g s fuel a)
           | None, NMax a b => both SMax (shape_of g s fuel a) (shape_of g s fuel b)
           | _, _ => None
           end
       | _, _ => None
       end.

Lemma shape_of_value point env g s (Satisfies : satisfies point env g) fuel :
  forall n f, shape_of g s fuel n = Some f -> env n = shape_value f (env s).
Proof.
  induction fuel as [|fuel IH]; intros n f; cbn [shape_of]; (destruct (Pos.eqb_spec n s) as [->|_]; [now intros [= <-]|]); [easy|].
  destruct node_at as [found|] eqn:N; [|easy]. rewrite (Satisfies _ _ N). clear N. destruct as_special as [[[c h] z]|] eqn:Special.
  { destruct shape_of eqn:A; [|easy]. intros <-%Some_equal.
    rewrite (as_special_value _ _ _ Satisfies _ _ _ _ Special), shape_product_value, (IH _ _ A). apply Rmult_comm. }
  clear Special. destruct found; try easy; cbn [meaning].
  - revert f. induction p as [|[c m] p Rest]; cbn [fold_right]; intros f; [intros <-%Some_equal; symmetry; apply Q2R_0|].
    destruct (fold_right _ _ m) as [first|] eqn:M; [|easy]. destruct (fold_right _ _ p); [|easy]. intros <-%Some_equal.
    rewrite shape_sum_value, <- (Rest _ eq_refl). simpl. f_equal. clear Rest. revert first M.
    induction m as [|[a odd e] m Factors]; cbn [fold_right]; intros first; [intros [= <-]; simpl; ring|].
    destruct (shape_of g s fuel a) eqn:A; [|easy]. destruct (fold_right _ _ m); [|easy]. intros <-%Some_equal.
    rewrite shape_product_value, shape_power_value, <- (IH _ _ A), <- (Factors _ eq_refl). simpl. ring.
  - destruct shape_of eqn:A; [|easy]. intros [= <-]. now rewrite (IH _ _ A).
  - destruct (shape_of g s fuel a) eqn:A, (shape_of g s fuel b) eqn:B; try easy. intros [= <-]. now rewrite (IH _ _ A), (IH _ _ B).
Qed.

Section Slopes.
  Import (canonicals, coercions) Hierarchy.
  Import Derive AutoDerive.
  Variable degree : nat.

  Definition model_constant X : model := (constant X, X).
  Definition model_sum (a b : model) := with_range (sum (fst a) (fst b)) (add (snd a) (snd b)).
  Definition model_product (a b : model) := with_range (product degree (fst a) (fst b)) (mul (snd a) (snd b)).
  Definition model_power odd e (a : model) := with_range (power_approximation degree odd e a) (enclose_power odd e (snd a)).
  Definition model_function := special_model degree.

  Definition special_slope (h : special) (x : R) :=
    match h with
    | Plain Exp => exp x | Plain Ln => power true (Q2R (-1)) x | Plain Sin => cos x | Plain Cos => - sin x
    | Plain Atan => power true (Q2R (-1)) (1 + x * x) | Plain Erf => erf_scale * exp (- (x * x))
    | Logistic => logistic x * (logistic x + - (1)) | Softplus => logistic (- x)
    end.

  Definition model_slope (h : special) (a result : model) :=
    match h with
    | Plain Exp => result | Plain Ln => model_power true (-1) a
    | Plain Sin => model_function (Plain Cos) a | Plain Cos => negate (model_function (Plain Sin) a)
    | Plain Atan => model_power true (-1) (model_sum (model_constant one) (model_product a a))
    | Plain Erf => model_product (model_constant enclose_erf_scale) (model_function (Plain Exp) (negate (model_product a a)))
    | Logistic => model_product result (model_sum result (model_constant (I.neg one)))
    | Softplus => model_function Logistic (negate a)
    end.

  (* Models of a function and of its slope. The second means nothing unless the function is smooth on the cell. *)
  Record tangent := Tangent { height : model; incline : model; smooth : bool }.

  Definition chained (a : tangent) (result slope : model) (regular : bool) := Tangent result (model_product slope (incline a)) (smooth a && regular).

  Definition larger (a b : tangent) :=
    let gap := sub (snd (height a)) (snd (height b)) in
    if nonnegative gap then a else if nonpositive gap then b
    else Tangent (model_constant (maximum (snd (height a)) (snd (height b)))) (incline a) false.

  Fixpoint tangent_of (f : shape) : model -> tangent :=
    let unary a (step : tangent -> tangent) := let A := tangent_of a in fun x => step (A x) in
    let binary a b (step : tangent -> tangent -> tangent) := let A := tangent_of a in let B := tangent_of b in fun x => step (A x) (B x) in
    match f with
    | SVariable => fun x => Tangent x (model_constant one) true
    | SNumber q => let fixed := Tangent (model_constant (of_Q q)) ([], I.zero) true in fun _ => fixed
    | SAdd a b => binary a b (fun a b => Tangent (model_sum (height a) (height b)) (model_sum (incline a) (incline b)) (smooth a && smooth b))
    | SMul a b => binary a b (fun a b =>
        Tangent (model_product (height a) (height b))
                (model_sum (model_product (incline a) (height b)) (model_product (height a) (incline b))) (smooth a && smooth b))
    | SMax a b => binary a b larger
    | SPower odd e a => unary a (fun a =>
        chained a (model_power odd e (height a)) (model_product (model_constant (of_Q e)) (model_power false (sum_Q e (-1)) (height a)))
                (is_positive (snd (height a))))
    | SApply h a => unary a (fun a =>
        let result := model_function h (height a) in
        chained a result (model_slope h (height a) result) match h with Plain Ln => is_positive (snd (height a)) | _ => true end)
    end.

  Section AtPoint.
    Variables (u : nat -> R) (Small : forall k, -1 <= u k <= 1).

    Lemma constant_models x X : x ∈ X -> models u (model_constant X) x.
    Proof. split; trivial. now apply constant_approximates. Qed.
    Lemma sum_models a b x y : models u a x -> models u b y -> models u (model_sum a b) (x + y).
    Proof. intros [] []. apply with_range_models; auto using sum_approximates, add_in. Qed.
    Lemma product_models a b x y : models u a x -> models u b y -> models u (model_product a b) (x * y).
    Proof. intros [] []. apply with_range_models; auto using product_approximates, mul_in. Qed.
    Lemma power_models odd e a x : models u a x -> models u (model_power odd e a) (power odd (Q2R e) x).
    Proof. intros M. apply with_range_models, power_in, M; auto using power_approximates. Qed.
    Lemma function_models h a x : models u a x -> models u (model_function h a) (special_value h x).
    Proof. now apply special_models. Qed.

    Lemma slope_models h a x : models u a x -> models u (model_slope h a (model_function h a)) (special_slope h x).
    Proof.
      intros M. assert (Square := product_models _ _ _ _ M M). assert (Result := function_models h _ _ M).
      destruct h as [[]| |]; cbn [model_slope special_slope].
      - exact Result.
      - now apply power_models.
      - now apply (function_models (Plain Cos)).
      - now apply negate_models, (function_models (Plain Sin)).
      - apply power_models, sum_models, Square. apply constant_models, one_in.
      - apply product_models, (function_models (Plain Exp)), negate_models, Square. apply constant_models, erf_scale_in.
      - apply (product_models _ _ _ _ Result), (sum_models _ _ _ _ Result), constant_models, neg_in, one_in.
      - now apply (function_models Logistic), negate_models.
    Qed.
  End AtPoint.

  Lemma special_derive h x : (h = Plain Ln -> 0 < x) -> is_derive (special_value h) x (special_slope h x).
  Proof.
    intros P. assert (E := exp_pos x). destruct h as [[]| |]; cbn [special_value function_value special_slope];
      unfold logistic, softplus; rewrite ?Q2R_whole, ?power_inverse, ?(exp_Ropp x); [| specialize (P eq_refl) | | | | apply erf_derive | |];
      auto_derive; trivial; try field; nra.
  Qed.

  (* Where it is smooth, f agrees on the cell with a function F that has a derivative, also at the cell's ends. *)
  Definition touches (cell : model) (f : R -> R) (t : tangent) :=
    exists F F' : R -> R, forall u x, (forall k, -1 <= u k <= 1) -> models u cell x ->
      models u (height t) (f x) /\ (smooth t = true -> f x = F x /\ is_derive F x (F' x) /\ models u (incline t) (F' x)).

  Lemma chained_touches cell f a (h H H' : R -> R) result slope regular : touches cell f a ->
    (forall u y, (forall k, -1 <= u k <= 1) -> models u (height a) y ->
       models u result (h y) /\ (regular = true -> h y = H y /\ is_derive H y (H' y) /\ models u slope (H' y))) ->
    touches cell (fun x => h (f x)) (chained a result slope regular).
  Proof.
    intros (F & F' & A) Outer. exists (fun x => H (F x)), (fun x => H' (F x) * F' x). intros u x Small M.
    destruct (A u x Small M) as [Height Inner]. destruct (Outer u _ Small Height) as [Result Regular]. split; trivial.
    intros [(E & D & I)%Inner (E' & D' & I')%Regular]%andb_prop. rewrite E in *. split; [|split]; trivial; [|now apply product_models].
    rewrite Rmult_comm. now apply (is_derive_comp H F).
  Qed.

  Lemma tangent_touches cell f : touches cell (shape_value f) (tangent_of f cell).
  Proof.
    induction f as [|q|a (F & F' & A) b (G & G' & B)|a (F & F' & A) b (G & G' & B)|a (F & F' & A) b (G & G' & B)|odd e a A|h a A];
      cbn [tangent_of shape_value].
    - exists (fun x => x), (fun _ => 1). intros. do 3 (split; trivial); [now auto_derive | apply constant_models, one_in].
    - exists (fun _ => Q2R q), (fun _ => 0). intros. split; [apply constant_models, of_Q_in|]. do 2 (split; trivial); [now auto_derive|].
      split; [apply nil_approximates | apply zero_in].
    - exists (fun x => F x + G x), (fun x => F' x + G' x). intros u x Small M. destruct (A u x Small M) as [Ha Sa], (B u x Small M) as [Hb Sb].
      split; [now apply sum_models|]. intros [(-> & Da & Ia)%Sa (-> & Db & Ib)%Sb]%andb_prop.
      do 2 (split; trivial); [now apply (is_derive_plus F G) | now apply sum_models].
    - exists (fun x => F x * G x), (fun x => F' x * G x + F x * G' x). intros u x Small M.
      destruct (A u x Small M) as [Ha Sa], (B u x Small M) as [Hb Sb]. split; [now apply product_models|].
      intros [(Ea & Da & Ia)%Sa (Eb & Db & Ib)%Sb]%andb_prop. rewrite Ea, Eb in *.
      do 2 (split; trivial); [now apply (Derive.is_derive_mult F G) | apply sum_models; trivial; now apply product_models].
    - unfold larger. destruct nonnegative eqn:Up; [exists F, F' | exists G, G'; destruct nonpositive eqn:Down]; intros u x Small M;
        specialize (A u x Small M); specialize (B u x Small M); assert (Ha := proj2 (proj1 A)); assert (Hb := proj2 (proj1 B)).
      + apply (nonnegative_in _ _) with (2 := sub_in _ _ _ _ Ha Hb) in Up. now rewrite Rmax_left by lra.
      + apply (nonpositive_in _ _) with (2 := sub_in _ _ _ _ Ha Hb) in Down. now rewrite Rmax_right by lra.
      + split; [now apply constant_models, maximum_in | easy].
    - apply (chained_touches _ _ _ (power odd (Q2R e)) (fun y => Rpower y (Q2R e)) (fun y => Q2R e * power false (Q2R (sum_Q e (-1))) y) _ _ _ A).
      intros u y Small M. split; [now apply power_models|]. intros P%(positive_in y); [|apply M]. split; [now apply power_positive|].
      split; [|apply product_models, power_models; trivial; apply constant_models, of_Q_in].
      rewrite power_positive, sum_Q_value, Q2R_whole by trivial. now apply is_derive_Reals, derivable_pt_lim_power.
    - apply (chained_touches _ _ _ (special_value h) (special_value h) (special_slope h) _ _ _ A).
      intros u y Small M. split; [now apply function_models|]. intros P. do 2 (split; trivial); [|now apply slope_models].
      apply special_derive. intros ->. exact (positive_in _ _ P (proj2 M)).
  Qed.
End Slopes.

(* A kink that is no float cannot be the end of a cell. It gets a sliver of its own, on which the function moves by at most a tiny jump. *)
Section Steadiness.
  Variables (f : shape) (degree : nat) (jump : Q).

  Definition gentle (slopes : I.type) (t : tangent) := smooth t && model_within degree (incline t) slopes.
  Definition jumps_of (count : nat) := mul (of_Z (Z.of_nat count)) (hull (I.neg (of_Q jump)) (of_Q jump)).

  Fixpoint halves (test : I.type -> bool) (depth : nat) X : bool :=
    match depth with
    | O => false
    | S depth =>
        let passes Y := if test Y then true else halves test depth Y in
        if passes (I.meet X (I.lower_extent (middle X))) then passes (I.meet X (I.upper_extent (middle X))) else false
    end.

  Definition slope_search (cuts : list Q) : I.type -> I.type -> bool :=
    let on := tangent_of degree f in
    let points := map of_Q cuts in
    fun slopes X =>
      let piece X :=
        let t := on (variable_model 0 X) in
        if gentle slopes t then true
        else if nonnegative (sub (of_Q jump) (I.abs (sub (snd (height t)) (snd (height t))))) then true
        else halves (fun Y => gentle slopes (on (variable_model 0 Y))) max_depth X in
      if I.subset I.zero slopes && Qle_bool 0 jump then cut piece points X else false.

  Variable slopes : I.type.
  Hypothesis Level : 0 ∈ slopes.

  Definition steady (J : R) X :=
    forall x y, x ∈ X -> y ∈ X -> exists q, q ∈ slopes /\ Rabs (shape_value f y - shape_value f x - q * (y - x)) <= J.

  Lemma steady_rising J X :
    (forall x y, x ∈ X -> y ∈ X -> x <= y -> exists q, q ∈ slopes /\ Rabs (shape_value f y - shape_value f x - q * (y - x)) <= J) -> steady J X.
  Proof.
    intros H x y Hx Hy. destruct (Rle_dec x y); auto. destruct (H y x) as (q & Hq & B); trivial; [lra|].
    exists q. split; trivial. rewrite <- Rabs_Ropp. revert B. apply Rle_trans, Req_le, f_equal. ring.
  Qed.

  Lemma steady_more J K X : J <= K -> steady J X -> steady K X.
  Proof. intros L H x y Hx Hy. destruct (H x y Hx Hy) as (q & Hq & B). exists q. split; trivial. lra. Qed.

  Lemma steady_join c C J K X : c ∈ C -> 0 <= J -> 0 <= K ->
    steady J (I.meet X (I.lower_extent C)) -> steady K (I.meet X (I.upper_extent C)) -> steady (J + K) X.
  Proof.
    intros Hc HJ HK Below Above. apply steady_rising. intros x y Hx Hy L.
    assert (Low : forall z, z ∈ X -> z <= c -> z ∈ I.meet X (I.lower_extent C)) by eauto using meet_in, below_in.
    assert (High : forall z, z ∈ X -> c <= z -> z ∈ I.meet X (I.upper_extent C)) by eauto using meet_in, above_in.
    destruct (Rle_lt_dec y c); [apply (steady_more J _ _) with (2 := Below); try apply Low; trivial; lra|].
    destruct (Rle_lt_dec c x); [apply (steady_more K _ _) with (2 := Above); try apply High; trivial; lra|].
    assert (Within : c ∈ X) by (apply (convex_in x y); trivial; lra).
    destruct (Below x c) as (p & Hp & P), (Above c y) as (q & Hq & Q); try apply Low; try apply High; trivial; try lra.
    set (share := (y - c) / (y - x)). assert (E : share * (y - x) = y - c) by (unfold share; field; lra).
    exists (p + share * (q - p)). split.
    - assert (0 <= share <= 1) by (clear P Q; nra). apply (convex_in p q); trivial. clear P Q E. destruct (Rle_dec p q); [left | right]; nra.
    - eapply Rle_trans, Rplus_le_compat, Q; [|exact P]. eapply Rle_trans, Rabs_triang. apply Req_le, f_equal. unfold share. field. lra.
  Qed.

  Lemma tangent_at X : exists F F' : R -> R, let t := tangent_of degree f (variable_model 0 X) in forall x, x ∈ X ->
    shape_value f x ∈ snd (height t) /\
    (smooth t = true -> shape_value f x = F x /\ Derive.is_derive (V := Hierarchy.R_NormedModule) F x (F' x) /\
       (model_within degree (incline t) slopes = true -> F' x ∈ slopes)).
  Proof.
    destruct (tangent_touches degree (variable_model 0 X) f) as (F & F' & T). exists F, F'. intros t x (v & V & M)%(variable_models 0).
    destruct (T (fun _ => v) x (fun _ => V) (M _ eq_refl)) as [[_ H] S]. split; trivial. intros (E & D & I)%S.
    do 2 (split; trivial). exact (model_within_sound _ _ _ _ _ (fun _ => V) I).
  Qed.

  Lemma gentle_steady X : gentle slopes (tangent_of degree f (variable_model 0 X)) = true -> steady 0 X.
  Proof.
    intros [Smooth Within]%andb_prop. destruct (tangent_at X) as (F & F' & T). assert (At := fun x H => proj2 (T x H) Smooth).
    apply steady_rising. intros x y Hx Hy L. assert (Between : forall c, x <= c <= y -> c ∈ X) by (intros; apply (convex_in x y); auto).
    destruct (mean_value F F' x y L) as (c & B & E); [intros; now apply At, Between|]. exists (F' c).
    split; [now apply (At c (Between c B))|].
    rewrite (proj1 (At x Hx)), (proj1 (At y Hy)), E, Rminus_diag_eq, Rabs_R0; trivial. apply Rle_refl.
  Qed.

  Lemma halves_steady test (Test : forall X, test X = true -> steady 0 X) depth : forall X, halves test depth X = true -> steady 0 X.
  Proof.
    induction depth as [|depth IH]; intros X; [easy|]. cbn [halves]. rewrite <- (Rplus_0_r 0). intros [Below Above]%andb_prop.
    apply (steady_join _ _ _ _ _ (middle_in X)); try apply Rle_refl; [apply orb_prop in Below as [] | apply orb_prop in Above as []]; auto.
  Qed.

  Lemma cut_steady test J (HJ : 0 <= J) (Test : forall X, test X = true -> steady J X) cuts :
    forall X, cut test (map of_Q cuts) X = true -> steady (INR (S (length cuts)) * J) X.
  Proof.
    induction cuts as [|q cuts IH]; intros X; cbn [map cut length]; [rewrite Rmult_1_l; apply Test|].
    rewrite S_INR, Rmult_plus_distr_r, Rmult_1_l, Rplus_comm. assert (N := Rmult_le_pos _ _ (pos_INR (S (length cuts))) HJ).
    destruct I.subset; [intros H%IH; revert H; apply steady_more; lra|]. destruct I.subset; [intros H%Test; revert H; apply steady_more; lra|].
    intros [Below Above]%andb_prop. apply (steady_join _ _ _ _ _ (of_Q_in q)); auto.
  Qed.
End Steadiness.

Lemma slope_search_sound f degree jump cuts slopes X x y D : slope_search f degree jump cuts slopes X = true -> x ∈ X -> y ∈ X -> y - x ∈ D ->
  shape_value f y - shape_value f x ∈ add (mul slopes D) (jumps_of jump (S (length cuts))).
Proof.
  unfold slope_search. destruct andb eqn:Tests; [|easy]. apply andb_prop in Tests as [Level%(subset_in 0) Sign]; [|apply zero_in].
  assert (HJ := Qle_bool_value 0 jump). rewrite Sign, Q2R_0 in HJ. intros Cut Hx Hy Hd. apply (cut_steady f slopes _ _ HJ) in Cut.
  - destruct (Cut x y Hx Hy) as (q & Hq & B). set (count := S (length cuts)) in *. assert (N : 0 < INR count) by (apply lt_0_INR; unfold count; lia).
    set (rest := _ - q * _) in B. assert (E : rest = INR count * (rest / INR count)) by (field; lra).
    apply (inside_eq _ (q * (y - x) + INR count * (rest / INR count))); [|rewrite <- E; unfold rest; ring].
    apply add_in, mul_in; [enclose | rewrite INR_IZR_INZ; enclose |].
    apply (convex_in (- Q2R jump) (Q2R jump)); [apply hull_in; left | apply hull_in; right | left]; enclose. split_Rabs; nra.
  - clear Cut. intros Y. destruct gentle eqn:G; [intros _; exact (steady_more _ _ _ _ _ HJ (gentle_steady _ _ _ _ G))|].
    destruct nonnegative eqn:Sliver; [intros _ a b Ha Hb |].
    2: { intros H. apply (steady_more _ _ _ _ _ HJ). revert H. apply halves_steady, gentle_steady. }
    destruct (tangent_at f degree slopes Y) as (F & F' & T). exists 0. split; trivial. rewrite Rmult_0_l, Rminus_0_r.
    apply Rminus_le, Ropp_le_cancel. rewrite Ropp_0, Ropp_minus_distr. apply (nonnegative_in _ _ Sliver). apply sub_in, abs_in, sub_in; [apply of_Q_in | now apply T..].
Qed.

(* Bounds a − b, if a is the same function of s as b is of t, and ds is s − t. The function's slopes are given on some regions.
   Those are searched once, and then serve all the cells of a partition. *)
Definition mean_value_bound (g : graph) (a s b t ds : node_id) (regions : list (I.type * I.type)) degree jump cuts : ranges -> I.type :=
  let depth := 40%nat in
  match shape_of g s depth a, shape_of g t depth b with
  | Some f, Some h =>
      let succeeds := slope_search f degree jump cuts in
      if (if shape_eq_dec f h then defines g ds (var s - var t) && forallb (fun r => succeeds (snd r) (fst r)) regions else false) then
        fun rs =>
          let X := hull (rs t) (I.meet (rs s) (add (rs t) (rs ds))) in
          fold_right (fun r rest => if I.subset X (fst r) then I.meet (add (mul (snd r) (rs ds)) (jumps_of jump (S (length cuts)))) rest else rest)
            I.whole regions
      else fun _ => I.whole
  | _, _ => fun _ => I.whole
  end.

Lemma mean_value_in point env g a s b t ds regions degree jump cuts :
  satisfies point env g -> bounds env (env a - env b) (mean_value_bound g a s b t ds regions degree jump cuts).
Proof.
  intros Satisfies rs H. unfold mean_value_bound. generalize 40%nat. intros depth. assert (Whole := whole_in (env a - env b)).
  destruct (shape_of g s depth a) as [f|] eqn:A; trivial. destruct (shape_of g t depth b) eqn:B; trivial.
  destruct shape_eq_dec as [<-|]; trivial. destruct andb eqn:Tests; trivial. apply andb_prop in Tests as [D All].
  apply (defines_value _ _ _ _ _ Satisfies) in D. autorewrite with eval in D.
  induction regions as [|r regions IH]; trivial. apply andb_prop in All as [Passes Rest%IH]. cbn [fold_right].
  destruct I.subset eqn:Within; trivial. apply meet_in, Rest.
  rewrite (shape_of_value _ _ _ _ Satisfies _ _ _ A), (shape_of_value _ _ _ _ Satisfies _ _ _ B).
  apply (slope_search_sound _ _ _ _ _ _ _ _ _ Passes); [| | now rewrite <- D]; apply (subset_in _ _ _ Within), hull_in; [now left | right].
  apply (meet_in _ _ _ (H s)), (inside_eq _ _ _ (add_in _ _ _ _ (H t) (H ds))). lra.
Qed.

Global Opaque mean_value_bound.
